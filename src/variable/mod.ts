export { Variable, type VariableOptions } from "./variable.ts";
