/** Guards for the ops that read or update variables. */
import { TensorFlowError } from "../../../ffi/error.ts";
import type { DType } from "../../../meta/dtypes.ts";
import type { PartialShape } from "../../../meta/op_def.ts";
import { opDef } from "../../../meta/registry.ts";
import { showShape } from "../../../meta/show.ts";
import { backingOf, isEager, partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { eagerExecutor } from "../eager_executor.ts";
import type { Call } from "../plan.ts";
import { settle } from "../settle.ts";
import { storedDType } from "../variable_probe.ts";
import { differ, type Guard, inputsNamed, refuse, refuseShape } from "./rules.ts";

let shapeProbe: Call | undefined;

/** A variable's shape, from its handle where that says it all, and otherwise from TensorFlow. */
function heldShape(handle: Tensor): PartialShape {
  const declared = backingOf(handle).contents?.shape ?? null;
  if (!isEager(handle) || declared?.includes(-1) === false) return declared;
  shapeProbe ??= settle(opDef("VariableShape"), [handle], undefined, { out_type: "int64" });
  try {
    using shape = eagerExecutor.execute(shapeProbe, [handle], undefined)[0]!;
    return Array.from(shape.data() as BigInt64Array, Number);
  } catch (error) {
    // A variable with no value yet is for the op itself to report.
    if (error instanceof TensorFlowError) return null;
    throw error;
  }
}

/** The number of elements, or -1 where it is unknown. */
const sizeOf = (shape: readonly number[]) => (shape.includes(-1) ? -1 : shape.reduce((a, b) => a * b, 1));

/** Every variable that the op is given holds the dtype that the op works in. */
export const variablesMatch: Guard = (call, inputs) => {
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

export const gradHasRows: Guard = (call, inputs) => {
  const shape = heldShape(inputs[0]!);
  const grad = partialShapeOf(inputsNamed(call, inputs, "grad")[0]!);
  if (shape && grad && grad.length < shape.length)
    refuseShape(call, "grad", grad, `rank ${shape.length}, as var has`);
};

export const updatesFitRows: Guard = (call, [handle, indices, updates]) => {
  if (!updates!.rank || indices!.size <= 0) return;
  const row = heldShape(handle!)?.slice(1);
  if (row && differ(updates!.size, indices!.size * sizeOf(row)))
    refuseShape(call, "updates", updates!.shape, `shape ${showShape([...indices!.shape, ...row])}`);
};

/** For the one slot whose size an optimizer's kernel does not check. */
export function slotMatches(at: number): Guard {
  return (call, inputs) => {
    const [wanted, found] = [heldShape(inputs[0]!), heldShape(inputs[at]!)];
    if (wanted && found && differ(sizeOf(wanted), sizeOf(found)))
      refuseShape(call, call.def.inputs[at]!.name, found, `shape ${showShape(wanted)}, as var has`);
  };
}

export const stateFits: Guard = (call, [handle]) => {
  const shape = heldShape(handle!);
  if (shape && sizeOf(shape) > 3) refuseShape(call, "the state", shape, "at most 3 elements");
};
