export type { GammaOptions, NormalOptions, UniformOptions } from "./distributions.ts";
export { Generator } from "./generator.ts";
export type { Algorithm } from "./seeds.ts";
export * from "./stateful.ts";
export * from "./stateless.ts";
