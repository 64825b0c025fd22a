/**
 * Importing this registers and selects the backend `tensorflow` in the program's own TensorFlow.js 4, whether
 * that is loaded before it or after.
 *
 * @module
 */
import "../library/methods.ts";
import { whenEngineExists } from "./engine.ts";
import { register } from "./register.ts";

export { fromTfjs, toTfjs } from "./exchange.ts";
export { type NodeAdditions, nodeAdditions } from "./node/mod.ts";

whenEngineExists(register);
