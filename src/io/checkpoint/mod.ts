/** TensorFlow's V2 checkpoints, as named tensors. */
export { type CheckpointEntry, type CheckpointReader, readCheckpoint } from "./reader.ts";
export { type NamedTensors, writeCheckpoint } from "./writer.ts";
