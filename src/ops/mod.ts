import "./methods.ts";

export { bitwise } from "./bitwise.ts";
export { copyToDevice } from "./copy.ts";
export { type ApiDef, type ApiDefMember, apiDef, type Kernel, opKernels } from "./kernels.ts";
export { loadOpLibrary } from "./op_library.ts";
export { call, ops } from "./ops.ts";
export type { Input } from "./types.ts";
