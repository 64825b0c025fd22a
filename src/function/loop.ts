/** Traced loops: `While`. */

import { invalid } from "../../ffi/error.ts";
import type { Backward } from "../autodiff/step.ts";
import { constant } from "../graph/constants.ts";
import { raw } from "../ops/raw.ts";
import { commonShape } from "../tensor/convert.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { SizeReads } from "./forgotten_sizes.ts";
import { apply, type HigherOrderOp } from "./higher_order.ts";
import { loopBackward } from "./loop_backward.ts";
import { type Program, Traced } from "./program.ts";
import { canSeed, Split } from "./split.ts";
import { describe, listShape, typeOf, type ValueType } from "./value_type.ts";

const { AddV2, EmptyTensorList, TensorListPushBack } = raw;

export interface Loop {
  readonly condition: (state: Tensor[]) => Tensor;
  readonly body: (state: Tensor[]) => Tensor[];
  /** What holds of the state at every step. By default, as much of the initial state's type as does. */
  readonly types?: readonly ValueType[];
  /** The most steps that it can take. XLA needs it to size what a gradient saves. */
  readonly bound?: number | undefined;
  readonly name?: string;
  /** Asked after each trace: whether the body found that it had assumed too much of the state. */
  readonly needsRetrace?: () => boolean;
}

/** Traces a loop, again with looser shapes if its body changes them, and runs it. */
export function traceLoop(state: readonly Tensor[], loop: Loop): Tensor[] {
  const { condition, body, name = "whileLoop" } = loop;
  let knownReads = Infinity;
  for (let types = loop.types ?? state.map(typeOf); ; ) {
    const reads = new SizeReads(name, knownReads);
    using traced = reads.during(() => new Traced(name, [(params) => [condition(params)], body], { types }));
    knownReads = reads.count;
    const [test, step] = traced.programs as [Program, Program];
    const next = types.map((before, i) => {
      const { dtype, shape } = step.resultTypes[i]!;
      if (dtype === before.dtype) return { ...before, shape: commonShape(before.shape, shape) };
      throw invalid(
        `Cannot run ${name}: part ${i} of the state starts as ${before.dtype}, and the body makes it ${dtype}`,
      );
    });
    const isSettled = loop.types || next.every(({ shape }, i) => `${shape}` === `${types[i]!.shape}`);
    if (!loop.needsRetrace?.() && isSettled)
      return apply(new Looping(test, step, loop.bound), [...state, ...step.captures]);
    types = next;
  }
}

const counter = (): Tensor => constant(0, { dtype: "int32" });

/**
 * A loop as one entry on a tape. `ForwardLoop` says what a place is.
 */
class Looping implements HigherOrderOp {
  readonly programs: readonly [test: Program, step: Program];
  readonly #bound: number | undefined;
  readonly #types: readonly ValueType[];

  constructor(test: Program, step: Program, bound: number | undefined) {
    this.programs = [test, step];
    this.#bound = bound;
    this.#types = step.inputTypes.slice(0, step.resultTypes.length);
  }

  run(inputs: readonly Tensor[]): Tensor[] {
    const [test, step] = this.programs;
    const [cond, body] = [test.function(), step.function("loop body")];
    const op = cond.signature.isStateful || body.signature.isStateful ? raw.While : raw.StatelessWhile;
    const outputs = op(inputs, { cond, body, output_shapes: step.inputTypes.map(({ shape }) => shape) });
    for (const passed of outputs.slice(this.#types.length)) passed.dispose();
    return this.#types.map((type, i) => describe(outputs[i]!, type));
  }

  /** The forward loop counts its steps, and pushes on lists what the backward loop will pop. */
  runForTape(inputs: readonly Tensor[], watched: boolean[]): { outputs: Tensor[]; how: Backward } {
    const [test, step] = this.programs;
    const size = this.#types.length;
    // Any float of the state may come to depend on a watched tensor, some steps on.
    const isCarried = this.#types.map(canSeed);
    const split = Split.of(step, [...isCarried, ...watched.slice(size)]);
    const valueTypes = [...step.inputTypes, ...split.forward.resultTypes];
    const varies = (place: number) => place < size || place >= inputs.length;
    // A part whose gradient is zero at some step still needs the shape that it had there.
    const isShapeless = (place: number) =>
      isCarried[place] &&
      (valueTypes[place]!.dtype === "variant" || (valueTypes[place]!.shape?.includes(-1) ?? true));
    const shaped = this.#types.flatMap((_, place) =>
      isShapeless(place) && !split.reaches[place] ? place : [],
    );
    const kept = [...new Set([...split.needs, ...shaped])].filter(varies);

    const captures = inputs.slice(size);
    const lists = kept.map((place) => {
      const { dtype, shape } = valueTypes[place]!;
      return EmptyTensorList(listShape(shape), this.#bound ?? -1, { element_dtype: dtype });
    });
    const extras = [counter(), ...lists];
    const outputs = traceLoop([...inputs.slice(0, size), ...extras], {
      types: [...this.#types, ...extras.map(typeOf)],
      bound: this.#bound,
      condition: (state) => test.replay([...state.slice(0, size), ...captures])[0]!,
      body(state) {
        const [count, ...lists] = state.slice(size);
        const stepInputs = [...state.slice(0, size), ...captures];
        const values = [...stepInputs, ...split.forward.replay(stepInputs)];
        const pushed = lists.map((list, i) => TensorListPushBack(list, values[kept[i]!]));
        return [...values.slice(inputs.length, inputs.length + size), AddV2(count, 1), ...pushed];
      },
    });
    return {
      outputs,
      how: loopBackward({ split, kept, valueTypes, isCarried }, (state, loop) =>
        traceLoop(state, { ...loop, bound: this.#bound }),
      ),
    };
  }
}
