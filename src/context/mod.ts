export { setAsyncExecution, sync } from "./async_execution.ts";
export { type BuildInfo, buildInfo, version } from "./build_info.ts";
export { clearCaches, withStep } from "./context.ts";
export { type Device, devices, type PlacementPolicy, setPlacementPolicy, withDevice } from "./devices.ts";
export { type InstallOptions, installLibrary } from "./install.ts";
export { setRandomSeed } from "./random_seed.ts";
export { configure, type LogLevel, type Settings } from "./settings.ts";
