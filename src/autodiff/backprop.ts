/** Reverse-mode differentiation over a list of steps. It loops, so a long tape cannot overflow the stack. */

import { endpointOf } from "../graph/endpoints.ts";
import { raw } from "../ops/raw.ts";
import { adopt, tidy } from "../tensor/scope.ts";
import { backingOf, retain, type Tensor } from "../tensor/tensor.ts";
import { IndexedSlices } from "./indexed_slices.ts";
import type { Gradient } from "./rule.ts";
import { addVariants } from "./rules/variants.ts";
import { backward, dense, type Gradients, gradientType, isDifferentiable, type TapeEntry } from "./step.ts";

const { AddV2, Cast, ConcatV2 } = raw;

export const idOf = (tensor: Tensor): number => backingOf(tensor).id;

export interface Request {
  /** The tensors to differentiate, each with its upstream gradient. */
  readonly seeds: readonly (readonly [target: Tensor, upstream: Gradient])[];
  readonly sources: readonly Tensor[];
  /** If given, a step that fails is reported here and passed over. */
  readonly onFailure?: (error: unknown) => void;
}

/** One gradient for each source, owned by the innermost `tidy`. */
export function backprop(steps: readonly TapeEntry[], { seeds, sources, onFailure }: Request): Gradients {
  const sourceIds = new Set(sources.map(idOf));
  const path = stepsFrom(sourceIds, steps);
  const sums = new Map<number, Gradient>();
  const add = (tensor: Tensor, gradient: Gradient): void => {
    const before = sums.get(idOf(tensor));
    const total = before ? sum(before, gradient) : gradient;
    // A rule may lose what is statically known of a shape.
    endpointOf(total)?.refineShape(gradientType(tensor).shape);
    sums.set(idOf(tensor), mapParts(total, retain));
    before?.dispose();
  };
  try {
    tidy(() => {
      for (const [target, upstream] of seeds) add(target, upstream);
    });
    for (let at = path.length - 1; at >= 0; at--) {
      const { step, wanted } = path[at]!;
      const grads = step.outputs.map((output) => sums.get(idOf(output)) ?? null);
      if (grads.every((gradient) => gradient === null)) continue;
      try {
        tidy(() => {
          const found = backward(step, grads, wanted);
          for (let i = 0; i < wanted.length; i++) if (wanted[i] && found[i]) add(step.inputs[i]!, found[i]!);
        });
      } catch (error) {
        if (!onFailure) throw error;
        onFailure(error);
      }
      step.outputs.forEach((output, i) => {
        if (!sourceIds.has(idOf(output)) && sums.delete(idOf(output))) grads[i]!.dispose();
      });
    }
    return sources.map((source) => {
      const total = sums.get(idOf(source));
      return total ? mapParts(total, (part) => adopt(retain(part))) : null;
    });
  } finally {
    for (const total of sums.values()) total.dispose();
  }
}

/** The steps that depend on a source, and which of their inputs do. */
function stepsFrom(
  sourceIds: ReadonlySet<number>,
  steps: readonly TapeEntry[],
): { step: TapeEntry; wanted: boolean[] }[] {
  const reached = new Set(sourceIds);
  const path: { step: TapeEntry; wanted: boolean[] }[] = [];
  for (const step of steps) {
    const wanted = step.inputs.map((input) => reached.has(idOf(input)) && isDifferentiable(input.dtype));
    if (!wanted.includes(true)) continue;
    path.push({ step, wanted });
    for (const output of step.outputs) reached.add(idOf(output));
  }
  return path;
}

export function mapParts(gradient: Gradient, convert: (part: Tensor) => Tensor): Gradient {
  if (!(gradient instanceof IndexedSlices)) return convert(gradient);
  return new IndexedSlices(convert(gradient.values), convert(gradient.indices), convert(gradient.denseShape));
}

function sum(a: Gradient, b: Gradient): Gradient {
  if (a instanceof IndexedSlices && b instanceof IndexedSlices) {
    const indices = [a.indices, b.indices];
    const alike =
      a.indices.dtype === b.indices.dtype ? indices : indices.map((part) => Cast(part, { DstT: "int64" }));
    return new IndexedSlices(ConcatV2([a.values, b.values], 0), ConcatV2(alike, 0), a.denseShape);
  }
  const [x, y] = [dense(a), dense(b)];
  return x.dtype === "variant" ? addVariants(x, y) : AddV2(x, y);
}
