export { allocate } from "./allocate.ts";
export { fromBytes, type TensorOptions, tensor } from "./create.ts";
export { type MemoryInfo, memory } from "./eager_value.ts";
export type { Operand } from "./operand.ts";
export { dispose, keep, tidy } from "./scope.ts";
export { Tensor } from "./tensor.ts";
export type { Complex, TensorLike } from "./values.ts";
