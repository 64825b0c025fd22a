/** Refuses the calls on which a kernel would abort the process or give garbage, instead of a status. */
import { invalid } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import type { OpDef } from "../../meta/op_def.ts";
import { showShape } from "../../meta/show.ts";
import { backingOf, partialShapeOf, type Tensor } from "../tensor/tensor.ts";
import type { Call } from "./plan.ts";
import { storedDType } from "./variable_probe.ts";

/** Throws if the call must not reach TensorFlow. The inputs are flat, and may be symbolic. */
export type Guard = (call: Call, inputs: readonly Tensor[]) => void;

function refuse({ def }: Call, problem: string): never {
  throw invalid(`Cannot run ${def.name}: ${problem}`, def.name);
}

/** The inputs at these positions have this rank. */
function ofRank(rank: number, ...positions: number[]): Guard {
  return (call, inputs) => {
    for (const at of positions) {
      const shape = partialShapeOf(inputs[at]!);
      if (shape && shape.length !== rank) {
        refuse(
          call,
          `${call.def.inputs[at]!.name} has shape ${showShape(shape)}, and must have rank ${rank}`,
        );
      }
    }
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

const GUARDS: Readonly<Record<string, Guard>> = {
  Conv2D: ofRank(4, 0, 1),
  Conv2DBackpropFilter: ofRank(4, 0, 2),
  Conv2DBackpropInput: ofRank(4, 1, 2),
  Conv3D: ofRank(5, 0, 1),
  DepthwiseConv2dNative: ofRank(4, 0, 1),
  SparseAdd: realThreshold,
  UnicodeDecodeWithOffsets: int64Splits,
};

const VARIABLE_OPS =
  /^(Resource(Apply|SparseApply|Gather|Scatter|StridedSlice|CountUpTo)|Assign\w*VariableOp$)/;

export function guardFor(def: OpDef): Guard | undefined {
  if (Object.hasOwn(GUARDS, def.name)) return GUARDS[def.name];
  return VARIABLE_OPS.test(def.name) ? variablesMatch : undefined;
}
