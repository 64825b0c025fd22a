import "./methods.ts";

export { bitwise } from "./bitwise.ts";
export * from "./catalog/mod.ts";
export { copyToDevice } from "./copy.ts";
export { call, ops } from "./ops.ts";
export type { Input } from "./types.ts";
