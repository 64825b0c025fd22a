export { allowProfiling, type ProfilingSocket } from "./attach.ts";
export { profile } from "./profile.ts";
export type { NodeProfile, OpProfile, ProfileEvent } from "./recording.ts";
export type { Profile } from "./report.ts";
