export * from "./files.ts";
export { resample } from "./resample.ts";
