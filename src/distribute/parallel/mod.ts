export { MultiDevice, type MultiDeviceOptions } from "./multi_device.ts";
export { MultiWorker, type MultiWorkerOptions } from "./multi_worker.ts";
export type { ReduceOp } from "./reduce.ts";
