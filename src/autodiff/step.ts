/** One recorded step of a computation, and the way back through it. */

import { invalid, TensorFlowError } from "../../ffi/error.ts";
import type { Handle } from "../../ffi/handle.ts";
import { DTYPES, type DType } from "../../meta/dtypes.ts";
import type { PartialShape } from "../../meta/op_def.ts";
import { show, showShape } from "../../meta/show.ts";
import type { Call } from "../ops/plan.ts";
import { compatibleShapes } from "../tensor/convert.ts";
import { AS_TENSOR, Operand } from "../tensor/operand.ts";
import { adopt } from "../tensor/scope.ts";
import { backingOf, partialShapeOf, type Tensor } from "../tensor/tensor.ts";
import { allowingUnknownSizes } from "../tensor/unknown_sizes.ts";
import { IndexedSlices } from "./indexed_slices.ts";
import { isUserRule, PASS, ruleFor } from "./registry.ts";
import type { Gradient, Lazy, Tensors } from "./rule.ts";
import { zerosLike } from "./rules/steps.ts";

export type Gradients = readonly (Gradient | null)[];

/** Gives a gradient for each input, from one for each output. It runs inside a `tidy`. */
export type Backward = (step: TapeEntry, grads: Gradients, wanted: readonly boolean[]) => Gradients;

export interface TapeEntry {
  readonly inputs: readonly Tensor[];
  readonly outputs: readonly Tensor[];
  /** The op, or the way back through something larger, such as a call of a compiled function. */
  readonly how: Call | Backward;
  /** What else must stay alive for the way back. */
  readonly holds?: readonly Handle[] | undefined;
}

export function isDifferentiable(dtype: DType): boolean {
  const { kind } = DTYPES[dtype];
  return kind === "float" || kind === "complex" || kind === "opaque";
}

export function dense(gradient: Gradient): Tensor {
  return gradient instanceof IndexedSlices ? gradient.toDense() : gradient;
}

/** The dtype and shape of a tensor's gradient. For a variable's handle, they are its value's. */
export function gradientType(x: Tensor): { dtype: DType; shape: PartialShape } {
  return (x.dtype === "resource" && backingOf(x).contents) || { dtype: x.dtype, shape: partialShapeOf(x) };
}

export function backward(step: TapeEntry, grads: Gradients, wanted: readonly boolean[]): Gradients {
  const { how, inputs, outputs } = step;
  if (typeof how === "function") return how(step, grads, wanted);
  const op = how.def.name;
  const rule = ruleFor(op);
  if (rule === PASS) return grads;
  if (rule === undefined) {
    throw new TensorFlowError(
      "NOT_FOUND",
      `Cannot differentiate ${op}: it has no gradient rule. Give it one with tf.registerGradient, or cut it off with tf.stopGradient`,
      { op },
    );
  }
  const seeded = grads.map((gradient) => gradient !== null);
  const context = {
    inputs: inputs as Tensors,
    outputs: outputs as Tensors,
    grads: denseOrZeros(grads, outputs),
    seeded,
    wanted,
    attrs: how.attrs,
  };
  if (isUserRule(op))
    return checkedGradients(`the gradient rule of ${op}`, { given: rule?.(context) ?? [], inputs, wanted });
  return allowingUnknownSizes(() => {
    const given = rule?.(context) ?? [];
    return wanted.map((isWanted, i) => (isWanted ? force(given[i]) : null));
  });
}

function force(lazy: Lazy): Gradient | null {
  return (typeof lazy === "function" ? lazy() : lazy) ?? null;
}

/** Zeros are made only for the rules that read them. */
function denseOrZeros(grads: Gradients, outputs: readonly Tensor[]): Tensors {
  const tensors = grads.map((gradient) => gradient && dense(gradient));
  outputs.forEach((output, i) => {
    let zeros: Tensor | undefined;
    if (!tensors[i]) Object.defineProperty(tensors, i, { get: () => (zeros ??= zerosLike(output)) });
  });
  return tensors as unknown as Tensors;
}

/** Takes the gradients that a user's function gave, and refuses any that does not fit its input. */
export function checkedGradients(
  author: string,
  { given, inputs, wanted }: { given: unknown; inputs: readonly Tensor[]; wanted: readonly boolean[] },
): Gradients {
  const list = (Array.isArray(given) ? given : [given]) as Lazy[];
  return inputs.map((input, i) => {
    const value: unknown = wanted[i] ? force(list[i]) : null;
    if (value === null || value instanceof IndexedSlices) return value;
    const refuse = (found: string): never => {
      const { dtype, shape } = gradientType(input);
      throw invalid(
        `Cannot use ${author}: it gave ${found} for input ${i}, which is ${dtype} ${showShape(shape)}`,
      );
    };
    const gradient = value instanceof Operand ? adopt(value[AS_TENSOR](false)) : refuse(show(value));
    const { dtype, shape } = gradientType(input);
    const fits = gradient.dtype === dtype && compatibleShapes(shape, partialShapeOf(gradient));
    return fits ? gradient : refuse(`${gradient.dtype} ${showShape(partialShapeOf(gradient))}`);
  });
}
