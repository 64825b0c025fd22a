export * from "./elementwise.ts";
export { format } from "./format.ts";
export * from "./join.ts";
export { bytesSplit, split } from "./split.ts";
export * from "./unicode.ts";
