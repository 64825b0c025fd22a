/** What layers have in common: their types, and the checks on their options and inputs. */
import { invalid } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import { show, showShape } from "../../meta/show.ts";
import { checkChoice, checkOptions } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import { asTensor, compatibleShapes } from "../tensor/convert.ts";
import { partialShapeOf, type Tensor } from "../tensor/tensor.ts";
import * as activations from "./activations.ts";

/** A layer's output. Its dtype is an option of the layer, so it passes for a tensor of any, and any for it. */
// biome-ignore lint/suspicious/noExplicitAny: no other type is assignable both ways.
export type Floats = Tensor<any>;

/** What every layer's `forward` takes. */
export interface ForwardOptions {
  /** Whether to drop units and update batch statistics. By default, false. */
  training?: boolean;
}

/** What `Sequential` chains. */
export interface Layer {
  forward(x: Tensor, options?: ForwardOptions): Tensor;
}

/** The name of one of `tf.nn`'s activations, or a function. */
export type Activation = keyof typeof activations | ((x: Floats) => Tensor);

export function activationOf(attempt: string, given: Activation | undefined): (x: Tensor) => Floats {
  if (given === undefined) return (x) => x as Floats;
  return functionOf(attempt, given, { name: "activation", choices: activations });
}

/** An option that is a function, or the name of one. */
export function functionOf<F>(
  attempt: string,
  given: unknown,
  { name, choices }: { name: string; choices: Record<string, unknown> },
): F {
  if (typeof given === "function") return given as F;
  return choices[checkChoice(attempt, name, given, Object.keys(choices))] as F;
}

export function checkFlag(attempt: string, name: string, value: unknown): boolean {
  return checkChoice(attempt, name, value, [true, false]);
}

/** Refuses anything but a finite number from 0 to `most`. */
export function checkAmount(attempt: string, name: string, value: unknown, most = Infinity): number {
  if (typeof value === "number" && Number.isFinite(value) && value >= 0 && value <= most) return value;
  const range = most === Infinity ? "of at least 0" : `from 0 to ${most}`;
  throw invalid(`Cannot ${attempt}: ${name} must be a number ${range}, not ${show(value)}`);
}

/** Checks the options of `forward`, and tells whether they ask for training. */
export function checkForward(layer: string, options: ForwardOptions, others: string[] = []): boolean {
  checkOptions(`run ${layer}`, options, ["training", ...others]);
  return checkFlag(`run ${layer}`, "training", options.training ?? false);
}

interface Expected {
  /** A string names a size that is free, and a leading "..." stands for any number of them. */
  shape: readonly (number | string)[];
  dtype?: DType;
  name?: string;
}

/** A layer's input as a tensor of the expected type. Call it inside a `tidy`. */
export function checkInput(layer: string, given: Input, expected: Expected): Tensor {
  const { shape, dtype = "float32", name = "input" } = expected;
  const x = asTensor(given, `run ${layer}`, dtype);
  if (x.dtype !== dtype)
    throw invalid(`Cannot run ${layer}: its ${name} is ${x.dtype}, not ${dtype}. Cast it`);
  if (shape.length === 1 && shape[0] === "...") return x;
  const actual = partialShapeOf(x);
  const wanted = shape.map((size) => (typeof size === "number" ? size : -1));
  if (shape[0] === "...") {
    if (!actual) return x;
    wanted.splice(0, 1, ...actual.slice(shape.length - 1).map(() => -1));
  }
  if (!compatibleShapes(actual, wanted)) {
    const text = shape.map((size) => (size === -1 ? "?" : size)).join(", ");
    throw invalid(`Cannot run ${layer}: its ${name} has shape ${showShape(actual)}, and must be [${text}]`);
  }
  // What is unknown while tracing is checked as the function runs, lest it broadcast.
  const isSettled = actual?.every((size, axis) => size >= 0 || wanted[axis]! < 0);
  return isSettled ? x : raw.EnsureShape(x, { shape: wanted });
}

/** A mask of booleans, or of numbers with 0 for false, as booleans. Call it inside a `tidy`. */
export function asMask(layer: string, given: Input): Tensor {
  const mask = asTensor(given, `run ${layer}`);
  return mask.dtype === "bool" ? mask : raw.Cast(mask, { DstT: "bool" });
}

/** Refuses anything but a finite number. */
export function checkFinite(attempt: string, name: string, value: unknown): number {
  if (Number.isFinite(value)) return value as number;
  throw invalid(`Cannot ${attempt}: ${name} must be a finite number, not ${show(value)}`);
}
