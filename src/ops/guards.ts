/** Refuses the calls on which a kernel would abort the process or give garbage, instead of a status. */
import { invalid } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import type { OpDef } from "../../meta/op_def.ts";
import { showShape } from "../../meta/show.ts";
import { backingOf, isEager, partialShapeOf, type Tensor } from "../tensor/tensor.ts";
import { eagerExecutor } from "./eager_executor.ts";
import type { Call } from "./plan.ts";
import { splitByCounts } from "./settle.ts";
import { mode } from "./state.ts";
import { forgetStoredDTypes, storedDType } from "./variable_probe.ts";

/** Throws if the call must not reach TensorFlow. The inputs are flat, and may be symbolic. */
export type Guard = (call: Call, inputs: readonly Tensor[]) => void;

function refuse({ def }: Call, problem: string): never {
  throw invalid(`Cannot run ${def.name}: ${problem}`, def.name);
}

/**
 * The shape of each input in order, with a letter for each axis. Axes with the same letter have the same
 * size, and `_` has any. An input that is `*`, or is not listed, is left to the kernel.
 */
function shapes(patterns: string): Guard {
  const wanted = patterns.split(" ");
  return (call, inputs) => {
    const sizes: Record<string, number> = {};
    wanted.forEach((axes, at) => {
      const shape = axes === "*" ? null : partialShapeOf(inputs[at]!);
      if (!shape) return;
      const must = (rule: string) =>
        refuse(call, `${call.def.inputs[at]!.name} has shape ${showShape(shape)}, and must have ${rule}`);
      if (shape.length !== axes.length) must(`rank ${axes.length}`);
      shape.forEach((size, axis) => {
        const letter = axes[axis]!;
        if (letter === "_" || size < 0) return;
        sizes[letter] ??= size;
        if (size !== sizes[letter]) must(`size ${sizes[letter]} on axis ${axis}`);
      });
    });
  };
}

/** These inputs each have one element, where `applies`. They may follow list inputs. */
function single(names: readonly string[], applies?: (call: Call) => boolean): Guard {
  return (call, inputs) => {
    if (applies?.(call) === false) return;
    splitByCounts(inputs, call.inputCounts).forEach(([input], arg) => {
      const { name } = call.def.inputs[arg]!;
      if (names.includes(name) && input!.size !== 1 && input!.size !== -1)
        refuse(call, `${name} has shape ${showShape(input!.shape)}, and must be a scalar`);
    });
  };
}

/** A BlockLSTM op's shapes, with no more steps asked for than `x` has. */
function blockLstm(patterns: string): Guard {
  const checkShapes = shapes(patterns);
  return (call, inputs) => {
    checkShapes(call, inputs);
    const [length, x] = inputs as [Tensor, Tensor];
    if (!isEager(length) || !isEager(x) || length.size !== 1) return;
    const steps = Number(length.item());
    if (steps < 0 || steps > x.shape[0]!)
      refuse(call, `seq_len_max is ${steps}, and must be from 0 to ${x.shape[0]}, the steps in x`);
  };
}

const hasChannels: Guard = (call, [inputs]) => {
  if (inputs!.rank === 0) refuse(call, "inputs is a scalar, and must have an axis of channels");
};

const raggedRankAddsUp: Guard = (call, inputs) => {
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
function notEagerly(problem: string): Guard {
  return (call) => {
    if (mode.executor === eagerExecutor) refuse(call, problem);
  };
}

const int64Splits: Guard = (call) => {
  if (call.attrs.Tsplits === "int32")
    refuse(call, "TensorFlow's kernel aborts when Tsplits is int32. Use int64, and cast");
};

const REAL_PARTS: Partial<Record<DType, DType>> = { complex64: "float32", complex128: "float64" };

const realThreshold: Guard = (call) => {
  const { T, Treal } = call.attrs as Record<string, DType>;
  const real = REAL_PARTS[T!] ?? T;
  if (Treal !== real) refuse(call, `thresh is ${Treal}, and must be ${real} for ${T} values`);
};

/** Every variable that the op is given holds the dtype that the op works in. */
const variablesMatch: Guard = (call, inputs) => {
  const dtype = (call.attrs.dtype ?? call.attrs.T) as DType;
  for (let at = 0; at < inputs.length; at++) {
    const input = inputs[at]!;
    if (input.dtype !== "resource" || call.def.inputs[at]!.dtype !== "resource") continue;
    const declared = backingOf(input).contents?.dtype;
    const held = declared !== undefined && declared !== dtype ? declared : storedDType(input, dtype);
    if (held !== dtype)
      refuse(call, `${call.def.inputs[at]!.name} holds ${held}, but the op works in ${dtype}`);
  }
};

/** Time, batch and cell. */
const LSTM_FORWARD = "* tb_ bc bc __ _ _ _ _";
const LSTM_BACKWARD = "* tb_ bc bc __ c c c _ tbc tbc tbc tbc tbc tbc tbc tbc tbc";

const GUARDS: Readonly<Record<string, Guard>> = {
  Abort: notEagerly("it would end the process with no clean-up. Throw an error, or call process.exit"),
  BlockLSTM: blockLstm(LSTM_FORWARD),
  BlockLSTMGrad: blockLstm(LSTM_BACKWARD),
  BlockLSTMGradV2: blockLstm(LSTM_BACKWARD),
  BlockLSTMV2: blockLstm(LSTM_FORWARD),
  Conv2D: shapes("____ ____"),
  Conv2DBackpropFilter: shapes("____ * ____"),
  Conv2DBackpropInput: shapes("* ____ ____"),
  Conv3D: shapes("_____ _____"),
  DepthwiseConv2dNative: shapes("____ ____"),
  DestroyResourceOp: forgetStoredDTypes,
  FakeQuantWithMinMaxVarsPerChannel: hasChannels,
  FusedPadConv2D: shapes("____ __ ____"),
  FusedResizeAndPadConv2D: shapes("____ _ __ ____"),
  LSTMBlockCell: shapes("b_ bc bc __ _ _ _ _"),
  LSTMBlockCellGrad: shapes("b_ bc bc __ c c c _ bc bc bc bc bc bc bc bc"),
  QuantizeAndDequantizeV3: single(
    ["input_min", "input_max"],
    ({ attrs }) => attrs.range_given === true && attrs.axis === -1,
  ),
  QuantizedInstanceNorm: shapes("____"),
  RaggedGather: raggedRankAddsUp,
  SparseAdd: realThreshold,
  SparseCrossHashed: single(["num_buckets", "strong_hash"]),
  UnicodeDecodeWithOffsets: int64Splits,
  XlaReplicaId: notEagerly("it has a meaning only in a function that XLA compiles"),
};

const VARIABLE_OPS =
  /^(Resource(Apply|SparseApply|Gather|Scatter|StridedSlice|CountUpTo)|Assign\w*VariableOp$)/;

export function guardFor(def: OpDef): Guard | undefined {
  if (Object.hasOwn(GUARDS, def.name)) return GUARDS[def.name];
  return VARIABLE_OPS.test(def.name) ? variablesMatch : undefined;
}
