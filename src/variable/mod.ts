export type { HasVariables } from "./stateful.ts";
export { Variable, type VariableOptions } from "./variable.ts";
