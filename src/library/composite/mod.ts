export { editDistance } from "./edit_distance.ts";
export { type MaybeRagged, type RaggedInput, RaggedTensor } from "./ragged_tensor.ts";
export { SparseTensor } from "./sparse_tensor.ts";
