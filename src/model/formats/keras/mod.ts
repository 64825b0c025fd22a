export { type KerasInputs, KerasModel } from "./keras_model.ts";
export type { CustomLayer, CustomLayers } from "./layers/custom.ts";
export { type KerasModelOptions, loadKerasModel } from "./load.ts";
