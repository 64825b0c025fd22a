export { Checkpoint, type CheckpointOptions, type Restored, type RestoreOptions } from "./checkpoint.ts";
export type { Checkpointable } from "./contents.ts";
