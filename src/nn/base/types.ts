/** What layers are given when they are made and called, and what they give. */
import type { DType } from "../../../meta/dtypes.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Variable } from "../../variable/variable.ts";
import type * as activations from "../activations.ts";
import type * as initializers from "../initializers.ts";
import type { Constraint, Regularizer } from "./penalties.ts";
import type { LayerDType } from "./precision.ts";
import type { Seed } from "./seeds.ts";
import type { WeightShape } from "./weight_slot.ts";

/** A layer's output, as the checker sees it unless its input or its use shows another dtype. */
export type Floats = Tensor<"float32">;

/** A layer's weight. The checker takes it for float32, whatever the layer's `dtype`. */
export type Weight = Variable<"float32">;

/** What `Sequential` chains. */
export interface Layer {
  forward(x: Tensor, options?: ForwardOptions): Tensor;
}

/** What any `forward` takes, even that of a plain Module. */
export interface ForwardOptions {
  /** Whether to drop units and update batch statistics. By default, false. */
  training?: boolean;
}

/** The name of one of `tf.nn`'s activations, or a function. */
export type Activation = keyof typeof activations | ((x: Floats) => Tensor);

/** The options of every new layer. */
export interface LayerOptions {
  /** Inputs are cast to it. By default, float32. */
  dtype?: LayerDType;
  /** By default, true. */
  trainable?: boolean;
  /** A penalty on its output, which `fit` divides by the batch size and adds to the loss. */
  activityRegularizer?: Regularizer;
}

/** What every layer's `forward` takes. */
export interface LayerInputs<Mask = Input> extends ForwardOptions {
  /** False at the steps of a sequence that are padding. */
  mask?: Mask;
}

/** A layer's output and its mask. */
export interface Masked<Out> {
  output: Out;
  mask: Tensor | undefined;
}

/** What a subclass tells `BaseLayer` of itself. */
export interface LayerTraits {
  /** The options of `forward` besides `training` and `mask`. */
  inputs?: readonly string[];
  /** Whether its input's mask holds for its output. By default, false. */
  keepsMask?: boolean;
}

/** The name of one of `tf.nn.initializers`, or a function. */
export type InitializerChoice = keyof typeof initializers | initializers.Initializer;

/** How a layer draws its kernel. */
export interface WeightOptions {
  /** The name of one of `tf.nn.initializers`, or a function. */
  initializer?: InitializerChoice;
  /** The same seed gives the same weights. Without one, they follow `tf.setRandomSeed`. */
  seed?: Seed;
}

/** What `addWeight` takes. */
export interface WeightSpec<Options = never> {
  shape: WeightShape<Options>;
  /** By default, "glorotUniform". */
  initializer?: InitializerChoice;
  seed?: Seed;
  /** By default, true. */
  trainable?: boolean;
  /** By default, that of the layer's weights. */
  dtype?: DType;
  regularizer?: Regularizer;
  constraint?: Constraint;
  /** What the names of its options start with. By default, its own name. */
  options?: string;
}

/** The initializer, regulariser and constraint of each named weight, as in `kernelRegularizer`. */
export type WeightRules<Name extends string> = { [K in Name as `${K}Initializer`]?: InitializerChoice } & {
  [K in Name as `${K}Regularizer`]?: Regularizer;
} & { [K in Name as `${K}Constraint`]?: Constraint };
