/** Refuses the calls on which a kernel would abort the process or give garbage, instead of a status. */
import { invalid } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import type { OpDef } from "../../meta/op_def.ts";
import { showShape } from "../../meta/show.ts";
import { backingOf, partialShapeOf, type Tensor } from "../tensor/tensor.ts";
import { eagerExecutor } from "./eager_executor.ts";
import type { Call } from "./plan.ts";
import { mode } from "./state.ts";
import { forgetStoredDTypes, storedDType } from "./variable_probe.ts";

/** Throws if the call must not reach TensorFlow. The inputs are flat, and may be symbolic. */
export type Guard = (call: Call, inputs: readonly Tensor[]) => void;

function refuse({ def }: Call, problem: string): never {
  throw invalid(`Cannot run ${def.name}: ${problem}`, def.name);
}

/** The rank of each input, in order. An input whose rank is `ANY`, or is not listed, is left to the kernel. */
function ranks(...wanted: number[]): Guard {
  return (call, inputs) => {
    for (let at = 0; at < wanted.length; at++) {
      const shape = wanted[at] === ANY ? null : partialShapeOf(inputs[at]!);
      if (!shape || shape.length === wanted[at]) continue;
      const { name } = call.def.inputs[at]!;
      refuse(call, `${name} has shape ${showShape(shape)}, and must have rank ${wanted[at]}`);
    }
  };
}

const ANY = -1;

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

const blockLstmGradRanks = ranks(ANY, 3, 2, 2, 2, 1, 1, 1, 1, 3, 3, 3, 3, 3, 3, 3, 3, 3);

const GUARDS: Readonly<Record<string, Guard>> = {
  Abort: notEagerly("it would end the process with no clean-up. Throw an error, or call process.exit"),
  BlockLSTMGrad: blockLstmGradRanks,
  BlockLSTMGradV2: blockLstmGradRanks,
  Conv2D: ranks(4, 4),
  Conv2DBackpropFilter: ranks(4, ANY, 4),
  Conv2DBackpropInput: ranks(ANY, 4, 4),
  Conv3D: ranks(5, 5),
  DepthwiseConv2dNative: ranks(4, 4),
  DestroyResourceOp: forgetStoredDTypes,
  FakeQuantWithMinMaxVarsPerChannel: hasChannels,
  FusedPadConv2D: ranks(4, 2, 4),
  FusedResizeAndPadConv2D: ranks(4, 1, 2, 4),
  LSTMBlockCell: ranks(2, 2, 2, 2, 1, 1, 1, 1),
  LSTMBlockCellGrad: ranks(2, 2, 2, 2, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2),
  QuantizedInstanceNorm: ranks(4),
  RaggedGather: raggedRankAddsUp,
  SparseAdd: realThreshold,
  UnicodeDecodeWithOffsets: int64Splits,
  XlaReplicaId: notEagerly("it has a meaning only in a function that XLA compiles"),
};

const VARIABLE_OPS =
  /^(Resource(Apply|SparseApply|Gather|Scatter|StridedSlice|CountUpTo)|Assign\w*VariableOp$)/;

export function guardFor(def: OpDef): Guard | undefined {
  if (Object.hasOwn(GUARDS, def.name)) return GUARDS[def.name];
  return VARIABLE_OPS.test(def.name) ? variablesMatch : undefined;
}
