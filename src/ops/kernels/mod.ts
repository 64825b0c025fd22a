export { type ApiDef, type ApiDefMember, apiDef, type Kernel, opKernels } from "./kernels.ts";
