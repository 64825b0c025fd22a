export type { Feeds } from "./feeds.ts";
export type { AsyncRunOptions, RunOptions, SessionOptions } from "./options.ts";
export type { PartialRun } from "./partial_run.ts";
export type { PreparedRun } from "./prepared_run.ts";
export type { ResetOptions } from "./remote.ts";
export type { TargetRef, TensorRef } from "./run_spec.ts";
export type { Fetched } from "./runner.ts";
export { Session, type Targets } from "./session.ts";
export type { FeedValue } from "./values.ts";
