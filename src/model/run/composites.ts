/** A signature lists the parts of its sparse and ragged tensors. Callers may also give and get them whole. */
import {
  assemble,
  type Composite,
  type CompositeSpec,
  partsOf,
  partTypesOf,
  showSpec,
  specOf,
} from "../../tensor/composite.ts";
import { compatibleShapes } from "../../tensor/convert.ts";
import { ValueError } from "../../tensor/flatten.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { NamedTensor } from "../signature.ts";

/** A composite whose parts are all among some tensors, and their positions there. */
export interface Whole {
  readonly name: string;
  readonly spec: CompositeSpec;
  readonly positions: readonly number[];
}

export function wholesAmong(tensors: readonly NamedTensor[]): Whole[] {
  const wholes = new Map<string, Whole & { positions: number[] }>();
  for (const [position, { partOf }] of tensors.entries()) {
    if (!partOf) continue;
    const { name, spec, index } = partOf;
    if (!wholes.has(name)) wholes.set(name, { name, spec, positions: [] });
    wholes.get(name)!.positions[index] = position;
  }
  return [...wholes.values()].filter(({ spec, positions }) =>
    partTypesOf(spec).every((_, i) => i in positions),
  );
}

/** The whole shares the tensors of its parts, and is not enumerable, so that each output is listed once. */
export function addWholes(outputs: object, wholes: readonly Whole[], tensors: readonly Tensor[]): void {
  for (const { name, spec, positions } of wholes) {
    const parts = positions.map((position) => tensors[position]!);
    Object.defineProperty(outputs, name, {
      value: assemble(spec, parts),
      configurable: true,
      writable: true,
    });
  }
}

/** The parts of the input `name`, each by the name of the input that it is. Throws a `ValueError`. */
export function namedParts(
  name: string,
  value: Composite,
  inputs: readonly NamedTensor[],
): [string, Tensor][] {
  const [parts, given] = [partsOf(value), specOf(value)];
  const whole = wholesAmong(inputs).find((known) => known.name === name);
  if (whole) {
    const { spec, positions } = whole;
    const isAlike =
      spec.kind === given.kind && spec.dtype === given.dtype && positions.length === parts.length;
    if (isAlike && compatibleShapes(spec.shape, given.shape))
      return parts.map((part, i) => [inputs[positions[i]!]!.name, part]);
    throw new ValueError(`it is ${showSpec(given)}, and must be ${showSpec(spec)}`);
  }
  // Python's exports take the parts of `x` as the plain inputs `x`, `x_1` and `x_2`.
  const named = parts.map((part, i): [string, Tensor] => [i === 0 ? name : `${name}_${i}`, part]);
  if (named.every(([part]) => inputs.some((input) => input.name === part))) return named;
  throw new ValueError(`it is ${showSpec(given)}, which the signature does not take`);
}
