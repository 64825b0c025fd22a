import "./methods.ts";

export * from "./array/mod.ts";
export * as audio from "./audio/mod.ts";
export * from "./composite/mod.ts";
export * as image from "./image/mod.ts";
export * as io from "./io/mod.ts";
export * as linalg from "./linalg/mod.ts";
export * as lookup from "./lookup/mod.ts";
export * as math from "./math/mod.ts";
export * as ragged from "./ragged/mod.ts";
export * as random from "./random/mod.ts";
export { dropout, type RandomOptions, randomNormal, randomUniform } from "./random/released.ts";
export * as signal from "./signal/mod.ts";
export * as sparse from "./sparse/mod.ts";
export * as strings from "./strings/mod.ts";
