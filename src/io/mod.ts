export * from "./checkpoint/mod.ts";
export * from "./events/mod.ts";
export * from "./file_system/mod.ts";
export * from "./npy/mod.ts";
export * from "./records/mod.ts";
