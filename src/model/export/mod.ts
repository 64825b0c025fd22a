export { asset } from "./asset.ts";
export { type SavedVariables, type SaveModelOptions, saveModel } from "./save_model.ts";
export type { CompositeInputSpec, SignatureSpec } from "./signatures.ts";
