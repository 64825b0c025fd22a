export type { FreezeOptions } from "./freeze.ts";
export * as optimize from "./optimize.ts";
