export { RaggedTensor } from "./ragged_tensor.ts";
export { SparseTensor } from "./sparse_tensor.ts";
