/** What layers are given, when they are made and when they are called. */
import type { DType } from "../../../meta/dtypes.ts";
import { checkInteger, refuseStray } from "../../base/options.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type * as initializers from "../initializers.ts";
import type { ForwardOptions } from "../layer.ts";
import type { Seed } from "../seeds.ts";
import type { Constraint, Regularizer } from "./penalties.ts";
import type { LayerDType } from "./precision.ts";
import type { WeightShape } from "./weight_slot.ts";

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

/** The keys of `WeightRules`. */
export function weightOptions(...names: string[]): string[] {
  return names.flatMap((name) => [`${name}Initializer`, `${name}Regularizer`, `${name}Constraint`]);
}

/** The arguments of a constructor whose first, the size of its input, may be left out. */
export function withInputSize<Options>(
  attempt: string,
  args: readonly unknown[],
  sizes: number,
): [inputs: number | undefined, sizes: number[], options: Options] {
  const given = args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);
  const isSized = given.length > sizes && typeof given[sizes] !== "object";
  const rest = given.slice(isSized ? 1 : 0);
  refuseStray(attempt, [], rest.slice(sizes + 1));
  const inputs = isSized ? checkInteger(attempt, "the size of its inputs", given[0], [1]) : undefined;
  return [
    inputs,
    rest.slice(0, sizes) as number[],
    (rest[sizes] === undefined ? {} : rest[sizes]) as Options,
  ];
}
