/** The guards that a table cannot express. */
import type { DType } from "../../../meta/dtypes.ts";
import { isEager, partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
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

export const filterMatchesInput: Guard = (call, [input, filter]) => {
  if (input!.rank === null || filter!.rank === null) return;
  const rank = input!.rank - (call.attrs.batch_dims as number) + 1;
  if (filter!.rank !== rank) refuseShape(call, "filter", filter!.shape, `rank ${rank}`);
};

/** An empty signal is never transformed, so any length will do for it. */
export const hasFftLength: Guard = (call, [signal, lengths]) => {
  const values = valuesOf(lengths!);
  if (signal!.size > 0 && Number(values[values.length - 1]) === 0)
    refuse(call, "fft_length ends in 0, and must end in at least 1");
};

/** The first input holds the shape of what was pooled, and the second is the gradient of the result. */
export const poolingKeepsChannels: Guard = (call, [original, grad]) => {
  const sizes = valuesOf(original!);
  if (!isEager(original!) || grad!.rank === null) return;
  const [name, gradName] = call.def.inputs.map((arg) => arg.name);
  const rank = call.def.name.includes("3D") ? 5 : 4;
  if (sizes.length !== rank) refuseShape(call, name!, original!.shape, `${rank} elements`);
  if (grad!.rank !== rank) refuseShape(call, gradName!, grad!.shape, `rank ${rank}`);
  for (const axis of [0, String(call.attrs.data_format).startsWith("NC") ? 1 : rank - 1]) {
    if (grad!.size !== 0 && differ(grad!.shape[axis]!, Number(sizes[axis])))
      refuseShape(call, gradName!, grad!.shape, `size ${sizes[axis]} on axis ${axis}`);
  }
};

export const argmaxInRange: Guard = (call, [input, , argmax]) => {
  if (input!.rank !== 4 || input!.size <= 0) return;
  const count = call.attrs.include_batch_in_index ? input!.size : input!.size / input!.shape[0]!;
  for (const index of valuesOf(argmax!)) {
    if (index < 0 || index >= count)
      refuse(call, `argmax has the value ${index}, and must be from 0 to ${count - 1}`);
  }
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

export const hasRowCount: Guard = (call, inputs) => {
  const [first] = call.attrs.row_partition_types as string[];
  const [rows] = first === "FIRST_DIM_SIZE" ? Array.from(valuesOf(inputs[3]!)) : [];
  if (rows !== undefined && rows < 0) refuse(call, `the first dimension is ${rows}, and must be at least 0`);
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
