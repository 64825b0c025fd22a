export * from "./images.ts";
export * from "./strings.ts";
