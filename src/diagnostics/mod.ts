export * from "./analysis/mod.ts";
export * from "./monitoring/mod.ts";
export * from "./profile/mod.ts";
