export { type InspectOptions, inspectSavedModel, type ModelInfo } from "./inspect.ts";
export type { VariableInfo } from "./saved_variables.ts";
export type { Signature, SignatureTensor } from "./signature.ts";
