/** The guards that a table cannot express. */
import type { DType } from "../../../meta/dtypes.ts";
import { EagerValue } from "../../tensor/eager_value.ts";
import { backingOf, isEager, partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { eagerExecutor } from "../eager_executor.ts";
import { mode } from "../state.ts";
import { differ, type Guard, refuse, refuseShape, single, valuesOf } from "./rules.ts";

export const stepsExist: Guard = (call, inputs) => {
  const [length, x] = inputs as [Tensor, Tensor];
  if (!isEager(length) || !isEager(x) || length.size !== 1) return;
  const steps = Number(length.item());
  if (steps < 0 || steps > x.shape[0]!)
    refuse(call, `seq_len_max is ${steps}, and must be from 0 to ${x.shape[0]}, the steps in x`);
};

export const hasChannels: Guard = (call, [inputs]) => {
  if (inputs!.rank === 0) refuse(call, "inputs is a scalar, and must have an axis of channels");
};

export const raggedRankAddsUp: Guard = (call, inputs) => {
  const { rank } = inputs.at(-1)!;
  const { PARAMS_RAGGED_RANK, OUTPUT_RAGGED_RANK } = call.attrs as Record<string, number>;
  if (rank === null) return;
  const wanted = PARAMS_RAGGED_RANK! + rank - 1;
  if (OUTPUT_RAGGED_RANK !== wanted)
    refuse(
      call,
      `attr OUTPUT_RAGGED_RANK is ${OUTPUT_RAGGED_RANK}, and must be ${wanted} for indices of rank ${rank}`,
    );
};

/** For an op that kills the process whenever it runs eagerly. A graph may hold it and never run it. */
export function notEagerly(problem: string): Guard {
  return (call) => {
    if (mode.executor === eagerExecutor) refuse(call, problem);
  };
}

export const int64Splits: Guard = (call) => {
  if (call.attrs.Tsplits === "int32")
    refuse(call, "TensorFlow's kernel aborts when Tsplits is int32. Use int64, and cast");
};

const REAL_PARTS: Partial<Record<DType, DType>> = { complex64: "float32", complex128: "float64" };

export const realThreshold: Guard = (call) => {
  const { T, Treal } = call.attrs as Record<string, DType>;
  const real = REAL_PARTS[T!] ?? T;
  if (Treal !== real) refuse(call, `thresh is ${Treal}, and must be ${real} for ${T} values`);
};

export const scalarRange: Guard = (call, inputs) => {
  if (call.attrs.range_given !== true || call.attrs.axis !== -1) return;
  for (const name of ["input_min", "input_max"]) single(name)(call, inputs);
};

export const hasClasses: Guard = (call, [logits]) => {
  const shape = partialShapeOf(logits!);
  if (shape?.[2] === 0) refuseShape(call, "inputs", shape, "at least one class");
};

/** An empty signal is never transformed, so any length will do for it. */
export const hasFftLength: Guard = (call, [signal, lengths]) => {
  const values = valuesOf(lengths!);
  if (signal!.size > 0 && Number(values[values.length - 1]) === 0)
    refuse(call, "fft_length ends in 0, and must end in at least 1");
};

/** `updates` has an axis for each of those that `indices` has before its last. */
export function updatesCoverIndices(indicesAt: number): Guard {
  return (call, inputs) => {
    const [indices, updates] = [inputs[indicesAt]!, inputs[indicesAt + 1]!];
    if (indices.rank !== null && updates.rank !== null && updates.rank < indices.rank - 1)
      refuseShape(call, "updates", updates.shape, `rank ${indices.rank - 1} or more`);
  };
}

export const evenRounds: Guard = (call) => {
  const rounds = call.attrs.rounds as number;
  if (rounds % 2 === 1) refuse(call, `rounds is ${rounds}, and must be even`);
};

export const partitionsFit: Guard = (call, [, values, , ...partitions]) => {
  const kinds = call.attrs.row_partition_types as string[];
  const [first, last] = [partitions[0]!, partitions.at(-1)!];
  if (kinds[0] === "FIRST_DIM_SIZE" && (differ(first.size, 1) || valuesOf(first)[0]! < 0))
    refuse(call, "the first dimension's size must be one number, and at least 0");
  const count = partialShapeOf(values!)?.[0] ?? -1;
  if (kinds.at(-1) === "VALUE_ROWIDS" && count >= 0 && last.size > count)
    refuse(call, `there are ${last.size} row ids for ${count} values, and there must be one for each`);
};

export const splitTypesMatch: Guard = (call) => {
  const wanted = call.attrs.out_row_splits_type;
  const other = (call.attrs.ragged_splits_types as DType[]).find((dtype) => dtype !== wanted);
  if (other) refuse(call, `ragged_row_splits is ${other}, and must be ${wanted}, as out_row_splits_type is`);
};

export const stepsHaveValues: Guard = (call) => {
  if ((call.attrs.feature_list_dense_shapes as (number[] | null)[]).some((shape) => shape?.includes(0)))
    refuse(call, "feature_list_dense_shapes has a size of 0, and a step must have at least one value");
};

export const int32Shape: Guard = (call) => {
  if (call.attrs.S === "int64") refuse(call, "TensorFlow's kernel aborts when shape is int64. Use int32");
};

/** Reading a tensor costs about as much as a small op, and the same few permutations come again and again. */
const goodPermutations = new WeakSet<object>();

export const axesCountFromZero: Guard = (call, [, perm]) => {
  const value = backingOf(perm!);
  if (!(value instanceof EagerValue) || goodPermutations.has(value.allocation)) return;
  for (const axis of valuesOf(perm!))
    if (axis < 0) refuse(call, `perm has the value ${axis}. Count its axes from 0, not from the end`);
  goodPermutations.add(value.allocation);
};
