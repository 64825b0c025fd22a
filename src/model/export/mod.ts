export { asset } from "./asset.ts";
export { type SavedVariables, type SaveModelOptions, saveModel } from "./save_model.ts";
export type { SignatureSpec } from "./signatures.ts";
