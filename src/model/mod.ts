export type { ModelOutputs } from "./endpoint.ts";
export { type GraphModelOptions, inspectGraphModel, loadGraphModel } from "./graph_model.ts";
export type { TensorNames } from "./graph_signature.ts";
export { type InspectOptions, inspectSavedModel, type ModelInfo } from "./inspect.ts";
export type { ModelFunction } from "./live/functions.ts";
export type { Model, ModelInputs, ModelRunAsyncOptions, ModelRunOptions } from "./model.ts";
export { loadSavedModel, type SavedModelOptions } from "./saved_model.ts";
export type { VariableInfo } from "./saved_variables.ts";
export type { Signature, SignatureTensor } from "./signature.ts";
