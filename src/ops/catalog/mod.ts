export { type ApiDef, type ApiDefMember, apiDef, type Kernel, opKernels } from "./kernels.ts";
export { loadOpLibrary } from "./op_library.ts";
