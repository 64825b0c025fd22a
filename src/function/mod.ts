import "./lowering.ts";

export { type Compiled, type CompileOptions, compile } from "./compile.ts";
export { cond, switchCase } from "./cond.ts";
export { configureXla, type XlaSettings } from "./configure_xla.ts";
export { scan } from "./scan.ts";
export type { CompositeTensorSpec, TensorSpec } from "./signature.ts";
export { type LoopOptions, whileLoop } from "./while_loop.ts";
