/** A weight that a layer has declared, and that is made once its shape or its value is known. */
import { cannot } from "../../../ffi/error.ts";
import type { DType } from "../../../meta/dtypes.ts";
import type { PartialShape } from "../../../meta/op_def.ts";
import { showShape } from "../../../meta/show.ts";
import { refuseStray } from "../../base/options.ts";
import { inDType } from "../../library/nn/precision.ts";
import { eagerly } from "../../ops/state.ts";
import { asTensor, compatibleShapes } from "../../tensor/convert.ts";
import { tidy } from "../../tensor/scope.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { Variable } from "../../variable/variable.ts";
import type { Initializer } from "../initializers.ts";
import { setFrozen } from "./freezing.ts";
import { type Constraint, constraints, type Regularizer, regularizers } from "./penalties.ts";
import type { Seed } from "./seeds.ts";

/** Something that follows from a layer's first input, and from the options of that call. */
export type FromInput<T, Options = never> = (x: Tensor, options: Options) => T;

/** A weight's shape. It, or any of its sizes, may be a function of the first input. */
export type WeightShape<Options = never> =
  readonly (number | FromInput<number, Options>)[] | FromInput<readonly number[], Options>;

interface Declaration {
  readonly name: string;
  readonly shape: WeightShape;
  readonly dtype: DType;
  readonly trainable: boolean;
  readonly initializer: Initializer;
  readonly seed: Seed | undefined;
  readonly regularizer: Regularizer | undefined;
  readonly constraint: Constraint | undefined;
}

/** By layer. */
export const declaredWeights: WeakMap<object, readonly WeightSlot[]> = new WeakMap();

let isDeferring = false;

/** Makes layers that draw no weights until their first call, so that `setWeights` can come first. */
export function deferringWeights<T>(make: () => T): T {
  const outer = isDeferring;
  isDeferring = true;
  try {
    return make();
  } finally {
    isDeferring = outer;
  }
}

/** For a weight's shape: the size of an axis of the layer's first input. */
export function inputSize(axis: number, ...stray: never[]): FromInput<number, unknown> {
  refuseStray("declare a weight", [axis], stray);
  return (x) => {
    const shape = partialShapeOf(x);
    const size = shape ? shape.at(axis) : -1;
    if (size !== undefined && size >= 0) return size;
    const problem = size === undefined ? "it has no such axis" : "that is unknown while tracing";
    throw cannot(
      "build a layer",
      `its weights need the size of axis ${axis} of its input, of shape ${showShape(shape)}, and ${problem}`,
    );
  };
}

export class WeightSlot {
  readonly name: string;
  readonly dtype: DType;
  readonly trainable: boolean;
  readonly #declared: Declaration;
  readonly #layer: { trainable: boolean };
  /** Whether the variable is known to fit the layer's input. */
  #isSettled = false;

  constructor(layer: { trainable: boolean }, declared: Declaration) {
    this.name = declared.name;
    this.dtype = declared.dtype;
    this.trainable = declared.trainable;
    this.#declared = declared;
    this.#layer = layer;
  }

  /** It lives in the layer's field of that name, where a Module finds it. */
  get variable(): Variable | undefined {
    return Reflect.get(this.#layer, this.name);
  }

  /** What is known of the shape before any input. */
  get shape(): PartialShape {
    const { shape } = this.#declared;
    if (this.variable) return this.variable.shape;
    return typeof shape === "function" ? null : shape.map((size) => (typeof size === "number" ? size : -1));
  }

  /** Whether there is no need to wait for an input. */
  get isReady(): boolean {
    return !isDeferring && this.shape?.includes(-1) === false;
  }

  /** Draws the weight for a first input, or checks that the value which it was given fits that. */
  settle(attempt: string, x?: Tensor, options?: unknown): void {
    if (this.#isSettled) return;
    const { shape: rule, initializer, seed } = this.#declared;
    const resolve = <T>(part: T | FromInput<T>): T =>
      typeof part === "function" ? (part as FromInput<T>)(x!, options as never) : part;
    const shape = typeof rule === "function" ? resolve(rule) : rule.map(resolve<number>);
    const { name, variable, dtype } = this;
    if (variable && !compatibleShapes(variable.shape, shape)) {
      throw cannot(
        attempt,
        `its ${name} was given the shape ${showShape(variable.shape)}, and this input needs ${showShape(shape)}`,
      );
    }
    if (!variable) {
      this.fill(attempt, () => {
        const value = asTensor(initializer(shape, { seed }), attempt, dtype);
        const converts = value.dtype === dtype || value.dtype.includes("float");
        if (converts && compatibleShapes(value.shape, shape)) return value;
        throw cannot(
          attempt,
          `the initializer gave ${value.dtype} ${showShape(value.shape)}, and its ${name} is ${dtype} ${showShape(shape)}`,
        );
      });
    }
    this.#isSettled = true;
  }

  /** Gives the weight a value, and makes it if need be. That happens at once, even in a trace. */
  fill(attempt: string, compute: () => unknown, label: string = this.name): Variable {
    const { name, dtype, trainable, regularizer, constraint } = this.#declared;
    return eagerly(() => {
      using value = tidy(() => inDType(asTensor(compute(), attempt, dtype), dtype));
      if (this.variable) return this.variable.assign(value);
      const variable = new Variable(value, { name: label, trainable });
      setFrozen(variable, !this.#layer.trainable);
      if (regularizer) regularizers.set(variable, regularizer);
      if (constraint) constraints.set(variable, constraint);
      Reflect.set(this.#layer, name, variable);
      return variable;
    });
  }

  /** Takes back `fill`. */
  clear(): void {
    this.variable?.dispose();
    Reflect.set(this.#layer, this.name, undefined);
  }
}
