/** Asks TensorFlow what a variable holds: a handle can claim one dtype and name a variable of another. */
import { TensorFlowError } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import { opDef } from "../../meta/registry.ts";
import { EagerValue } from "../tensor/eager_value.ts";
import { backingOf, type Tensor } from "../tensor/tensor.ts";
import { eagerExecutor } from "./eager_executor.ts";
import type { Call } from "./plan.ts";
import { settle } from "./settle.ts";

/** The handles that have been read without fault, and as what. */
let verified = new WeakMap<object, DType>();
const probes = new Map<DType, Call>();

/** `expected`, unless reading the variable as that dtype, which TensorFlow does check, shows otherwise. */
export function storedDType(handle: Tensor, expected: DType): string {
  const value = backingOf(handle);
  if (!(value instanceof EagerValue) || value.disposed || verified.get(value.allocation) === expected)
    return expected;
  const probe =
    probes.get(expected) ?? settle(opDef("ReadVariableOp"), [handle], undefined, { dtype: expected });
  probes.set(expected, probe);
  try {
    eagerExecutor.execute(probe, [handle], undefined)[0]!.dispose();
    verified.set(value.allocation, expected);
  } catch (error) {
    // Any other failure, such as a variable with no value yet, is for the op itself to report.
    if (error instanceof TensorFlowError && error.message.includes("wrong dtype")) return "another dtype";
  }
  return expected;
}

/** For when a variable is destroyed: its name may come back with another dtype, under the old handles. */
export function forgetStoredDTypes(): void {
  verified = new WeakMap();
}
