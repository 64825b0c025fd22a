export type { RunSpec as Step } from "./run_spec.ts";
