import { invalid } from "../../ffi/error.ts";
import { show, showShape } from "../../meta/show.ts";
import { callSync, refuseAsync, refuseStray } from "../base/options.ts";
import { currentBuilder } from "../graph/builder.ts";
import { raw } from "../ops/raw.ts";
import { isComposite } from "../tensor/composite.ts";
import { asTensor, compatibleShapes } from "../tensor/convert.ts";
import { dispose, tidy } from "../tensor/scope.ts";
import {
  disposable,
  isValueArray,
  leavesLike,
  leavesOf,
  mapLeaves,
  withLeaves,
} from "../tensor/structure.ts";
import { partialShapeOf, type Tensor } from "../tensor/tensor.ts";
import { callProgram } from "./call.ts";
import type { Tensorized } from "./cond.ts";
import { traceLoop } from "./loop.ts";
import { Traced } from "./program.ts";
import { Template } from "./template.ts";
import { listShape, typeOf } from "./value_type.ts";
import { nextState, type State } from "./while_loop.ts";

const {
  EmptyTensorList,
  Greater,
  ReverseV2,
  Sub,
  TensorListFromTensor,
  TensorListPopBack,
  TensorListPushBack,
  TensorListStack,
} = raw;

/** One step on flat tensors: from the carry and a row of each input, to the next carry and the outputs. */
type ScanBody = (carry: Tensor[], rows: Tensor[]) => Tensor[];

/**
 * Runs `step` on each row of `inputs`, carrying state along. Gives the last carry, and the steps' outputs
 * stacked. A step with no output returns `null` for it.
 *
 * @example
 * ```ts
 * const [total, sums] = tf.scan((sum, x) => [sum.add(x), sum.add(x)], 0, [1, 2, 3]); // 6, [1, 3, 6]
 * ```
 */
export function scan<const Carry, const Inputs, Output>(
  step: (carry: State<Carry>, row: Tensorized<Inputs>) => readonly [unknown, Output],
  initial: Carry,
  inputs: Inputs,
  ...extra: []
): [State<Carry>, Tensorized<Output>] & Disposable {
  refuseStray("run scan", [step, initial, inputs], extra);
  refuseAsync("scan", step);
  return tidy(() => {
    refuseComposites({ initial, inputs });
    const carry = leavesOf(initial).map((leaf) => asTensor(leaf, "run scan"));
    const structure = mapLeaves(inputs, (leaf) => asTensor(leaf, "run scan"), isValueArray);
    const sequences = leavesOf(structure) as Tensor[];
    const length = commonLength(sequences);
    let output: { template: unknown } | undefined;

    const flatStep: ScanBody = (last, rows) => {
      const result = callSync("scan", () =>
        step(withLeaves(initial, last) as never, withLeaves(structure, rows) as never),
      );
      if (!Array.isArray(result) || result.length !== 2)
        throw invalid(`Cannot run scan: a step must return [carry, output], not ${show(result)}`);
      refuseComposites(result[1]);
      output ??= {
        template: mapLeaves(
          result[1],
          (leaf) => (leaf === null || leaf === undefined ? leaf : true),
          isValueArray,
        ),
      };
      const outputs = leavesLike(output.template, result[1], { what: "run scan: each step's output" }).filter(
        (leaf) => leaf !== null && leaf !== undefined,
      );
      return [
        ...nextState(new Template(initial), result[0], { name: "scan", last }),
        ...outputs.map((leaf) => asTensor(leaf, "run scan")),
      ];
    };
    const results = (currentBuilder() || length === 0 ? scanTraced : scanEagerly)(flatStep, {
      carry,
      sequences,
      length,
    });
    const final = withLeaves(initial, results.splice(0, carry.length));
    return disposable([final, mapLeaves(output!.template, (leaf) => leaf && results.shift())]) as never;
  });
}

/** Their parts have no rows in common, and a carry keeps its shape. */
function refuseComposites(value: unknown): void {
  if (!leavesOf(value, (item) => isComposite(item) || isValueArray(item)).some(isComposite)) return;
  throw invalid("Cannot run scan: it takes dense tensors, not sparse or ragged ones. Use tf.whileLoop");
}

interface Scan {
  readonly carry: Tensor[];
  readonly sequences: readonly Tensor[];
  /** -1 where it is unknown while tracing. */
  readonly length: number;
}

function commonLength(sequences: readonly Tensor[]): number {
  const shapes = sequences.map(partialShapeOf);
  const lengths = new Set<number | undefined>(shapes.map((shape) => (shape ? shape[0] : -1)));
  lengths.delete(-1);
  if (shapes.length > 0 && lengths.size <= 1 && !lengths.has(undefined)) return [...lengths][0] ?? -1;
  throw invalid(
    `Cannot run scan: its inputs must have the same number of rows, and their shapes are ${shapes.map(showShape).join(", ") || "none"}`,
  );
}

function scanEagerly(step: ScanBody, { carry, sequences, length }: Scan): Tensor[] {
  const rows = sequences.map((sequence) => raw.Unpack(sequence, { num: length }));
  const outputs: Tensor[][] = [];
  for (let at = 0; at < length; at++) {
    const results = tidy(() =>
      step(
        carry,
        rows.map((all) => all[at]!),
      ),
    );
    dispose(carry);
    carry = results.splice(0, carry.length);
    outputs.push(results);
  }
  return [...carry, ...outputs[0]!.map((_, i) => raw.Pack(outputs.map((results) => results[i])))];
}

/** Rows are popped from lists and outputs pushed on lists, so that the gradient's cost is linear too. */
function scanTraced(step: ScanBody, { carry, sequences, length }: Scan): Tensor[] {
  const size = carry.length;
  const rowTypes = sequences.map((sequence) => ({
    dtype: sequence.dtype,
    shape: partialShapeOf(sequence)?.slice(1) ?? null,
  }));
  using traced = new Traced("scan", [(params) => step(params.slice(0, size), params.slice(size))], {
    types: [...carry.map(typeOf), ...rowTypes],
  });
  const { program } = traced;
  const carryTypes = program.inputTypes.slice(0, size);
  carryTypes.forEach(({ shape }, i) => {
    const next = program.resultTypes[i]!.shape;
    if (!compatibleShapes(shape, next))
      throw invalid(
        `Cannot run scan: part ${i} of the carry starts as ${showShape(shape)}, and a step makes it ${showShape(next)}`,
      );
  });
  const outputTypes = program.resultTypes.slice(size);

  const count =
    length < 0 ? raw.GatherV2(raw.Shape(sequences[0]), 0, 0) : asTensor(length, "run scan", "int32");
  const sources = sequences.map((sequence, i) =>
    TensorListFromTensor(ReverseV2(sequence, [0]), listShape(rowTypes[i]!.shape)),
  );
  const sinks = outputTypes.map(({ dtype, shape }) =>
    EmptyTensorList(listShape(shape), length, { element_dtype: dtype }),
  );
  const extras = [count, ...sources, ...sinks];
  const final = traceLoop([...carry, ...extras], {
    name: "scan",
    types: [...carryTypes, ...extras.map(typeOf)],
    bound: length < 0 ? undefined : length,
    condition: (state) => Greater(state[size], 0),
    body(state) {
      const [left, ...lists] = state.slice(size);
      const popped = rowTypes.map(({ dtype, shape }, i) =>
        TensorListPopBack(lists[i], listShape(shape), { element_dtype: dtype }),
      );
      const results = callProgram(
        program,
        [...state.slice(0, size), ...popped.map(([, row]) => row), ...program.captures],
        false,
      );
      const pushed = results
        .slice(size)
        .map((output, i) => TensorListPushBack(lists[sources.length + i], output));
      return [...results.slice(0, size), Sub(left, 1), ...popped.map(([rest]) => rest), ...pushed];
    },
  });
  const stacked = outputTypes.map(({ dtype, shape }, i) =>
    TensorListStack(final[size + 1 + sources.length + i], listShape(shape), {
      element_dtype: dtype,
      num_elements: length,
    }),
  );
  return [...final.slice(0, size), ...stacked];
}
