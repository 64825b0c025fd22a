export * from "./cluster/mod.ts";
export * from "./parallel/mod.ts";
