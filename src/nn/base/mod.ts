export type { AdaptData, Features } from "./adapt.ts";
export { BaseLayer } from "./base_layer.ts";
export type { InputSpec } from "./observe.ts";
export {
  applyConstraints,
  type Constraint,
  collectLosses,
  type Regularizer,
  weightPenalties,
} from "./penalties.ts";
export type { LayerDType } from "./precision.ts";
export { summary } from "./summary.ts";
export type {
  ForwardOptions,
  Layer,
  LayerInputs,
  LayerOptions,
  LayerTraits,
  Masked,
  WeightOptions,
  WeightRules,
  WeightSpec,
} from "./types.ts";
export { inputSize } from "./weight_slot.ts";
export { setTrainable } from "./weight_slots.ts";
