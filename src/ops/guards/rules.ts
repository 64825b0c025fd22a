/** The kinds of rule that a guard is made of. */
import { invalid } from "../../../ffi/error.ts";
import { showShape } from "../../../meta/show.ts";
import { isEager, partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import type { Call } from "../plan.ts";

/** Throws if the call must not reach TensorFlow. The inputs are flat, and may be symbolic. */
export type Guard = (call: Call, inputs: readonly Tensor[]) => void;

/** What an op's kernel assumes and does not check. */
export interface Rules {
  /**
   * The shape of each input in order, with a letter for each axis. Axes with the same letter have the same
   * size, and `_` has any. An input that is `*`, or is not listed, is left to the kernel.
   */
  readonly shapes?: string;
  /** Inputs that have exactly one element. */
  readonly single?: readonly string[];
  /** The least value of an attr, or of an input's elements. */
  readonly least?: Readonly<Record<string, number>>;
  /** Whatever else. */
  readonly check?: Guard;
}

export function refuse({ def }: Call, problem: string): never {
  throw invalid(`Cannot run ${def.name}: ${problem}`, def.name);
}

export function refuseShape(call: Call, name: string, shape: readonly number[], rule: string): never {
  refuse(call, `${name} has shape ${showShape(shape)}, and must have ${rule}`);
}

/** The tensors given for one input arg: none if the op has no such arg. */
export function inputsNamed(call: Call, inputs: readonly Tensor[], name: string): readonly Tensor[] {
  let start = 0;
  for (const [arg, count] of call.inputCounts.entries()) {
    if (call.def.inputs[arg]!.name === name) return inputs.slice(start, start + count);
    start += count;
  }
  return [];
}

/** An integer tensor's elements: none while tracing, where they are not known. */
export function valuesOf(tensor: Tensor): ArrayLike<number | bigint> & Iterable<number | bigint> {
  return isEager(tensor) ? (tensor.data() as Int32Array | BigInt64Array) : [];
}

/** Whether two sizes are both known, and are not the same. */
export function differ(a: number, b: number): boolean {
  return a >= 0 && b >= 0 && a !== b;
}

function shapes(patterns: string): Guard {
  const wanted = patterns.split(" ");
  return (call, inputs) => {
    const sizes: Record<string, number> = {};
    wanted.forEach((axes, at) => {
      const shape = axes === "*" ? null : partialShapeOf(inputs[at]!);
      if (!shape) return;
      const { name } = call.def.inputs[at]!;
      if (shape.length !== axes.length) refuseShape(call, name, shape, `rank ${axes.length}`);
      shape.forEach((size, axis) => {
        const letter = axes[axis]!;
        if (letter === "_" || size < 0) return;
        sizes[letter] ??= size;
        if (size !== sizes[letter]) refuseShape(call, name, shape, `size ${sizes[letter]} on axis ${axis}`);
      });
    });
  };
}

export function single(name: string): Guard {
  return (call, inputs) => {
    for (const input of inputsNamed(call, inputs, name)) {
      if (differ(input.size, 1))
        refuse(call, `${name} has shape ${showShape(input.shape)}, and must be a scalar`);
    }
  };
}

export function atLeast(name: string, least: number): Guard {
  return (call, inputs) => {
    const attr = call.attrs[name] as number | number[] | undefined;
    const lists = attr === undefined ? inputsNamed(call, inputs, name).map(valuesOf) : [[attr].flat()];
    for (const values of lists) {
      for (const value of values)
        if (value < least) refuse(call, `${name} has the value ${value}, and must be at least ${least}`);
    }
  };
}

export function allOf(guards: readonly Guard[]): Guard | undefined {
  if (guards.length < 2) return guards[0];
  return (call, inputs) => {
    for (const guard of guards) guard(call, inputs);
  };
}

export function guardsOf(rules: Rules): Guard[] {
  return [
    ...(rules.shapes ? [shapes(rules.shapes)] : []),
    ...(rules.single ?? []).map(single),
    ...Object.entries(rules.least ?? {}).map(([name, least]) => atLeast(name, least)),
    ...(rules.check ? [rules.check] : []),
  ];
}
