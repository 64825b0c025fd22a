export * from "./arithmetic.ts";
export * from "./convert.ts";
export * from "./layout.ts";
