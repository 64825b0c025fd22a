import { invalid } from "../../ffi/error.ts";
import { showShape } from "../../meta/show.ts";
import { eagerly } from "../ops/state.ts";
import { asTensor, compatibleShapes } from "../tensor/convert.ts";
import { tidy } from "../tensor/scope.ts";
import { Variable } from "../variable/variable.ts";
import * as initializers from "./initializers.ts";
import { type Floats, functionOf } from "./layer.ts";
import type { Seed } from "./seeds.ts";

export type Weight = Variable<"float32">;

/** How a layer draws its kernel. */
export interface WeightOptions {
  /** The name of one of `tf.nn.initializers`, or a function. */
  initializer?: keyof typeof initializers | initializers.Initializer;
  /** The same seed gives the same weights. Without one, they follow `tf.setRandomSeed`. */
  seed?: Seed;
}

interface WeightSpec extends WeightOptions {
  name: string;
  shape: readonly number[];
  trainable?: boolean;
}

export function createWeight(attempt: string, spec: WeightSpec): Weight {
  const { name, shape, initializer = "glorotUniform", seed, trainable } = spec;
  const initialize = functionOf<initializers.Initializer>(attempt, initializer, {
    name: "initializer",
    choices: initializers,
  });
  return tidy(() => {
    const value = eagerly(() => asTensor(initialize(shape, { seed }), attempt, "float32"));
    if (value.dtype !== "float32" || !compatibleShapes(value.shape, shape)) {
      throw invalid(
        `Cannot ${attempt}: the initializer gave ${value.dtype} ${showShape(value.shape)}, and its ${name} is float32 ${showShape(shape)}`,
      );
    }
    return new Variable(value as Floats, { name, trainable });
  });
}
