/**
 * Gives each eager call of `HashTableV2`, `FIFOQueueV2` and the like a resource of its own, which is freed
 * with its handle. With no `shared_name`, TensorFlow ties the resource to the kernel, which equal calls share.
 */
import { Allocation, Handle, type Kind } from "../../ffi/handle.ts";
import { cString, Slots } from "../../ffi/memory.ts";
import type { Pointer } from "../../ffi/runtime/native.ts";
import { status, takeFailure } from "../../ffi/status.ts";
import { eager } from "../../ffi/symbols/eager.ts";
import type { Attrs } from "../../meta/op_def.ts";
import { findOpDef } from "../../meta/registry.ts";
import { context } from "../context/context.ts";
import { EagerValue, TENSOR } from "../tensor/eager_value.ts";
import { eagerValueOf, Tensor } from "../tensor/tensor.ts";
import type { Call } from "./plan.ts";

/** TensorFlow's name for a variable that belongs to its handle, and that no other handle can reach. */
const ANONYMOUS = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

/** The ops that make the same resource, and count the references to it. */
const ANONYMOUS_TWINS: Readonly<Record<string, string>> = {
  HashTableV2: "AnonymousHashTable",
  MutableHashTableV2: "AnonymousMutableHashTable",
  MutableHashTableOfTensorsV2: "AnonymousMutableHashTableOfTensors",
  MutableDenseHashTableV2: "AnonymousMutableDenseHashTable",
  Iterator: "AnonymousIteratorV3",
  IteratorV2: "AnonymousIteratorV3",
  MultiDeviceIterator: "AnonymousMultiDeviceIteratorV3",
};

/** Threads and copies of this package may share a device, and so its names. */
let prefix: string | undefined;
let named = 0;

/** The call to run in this one's place. Where `isNamed`, it is good for one run, whose handle goes to `owning`. */
export function unshared(call: Call): { call: Call; isNamed: boolean } {
  const { def, attrs, explicit, outputTypes } = call;
  const isUnnamed = outputTypes[0] === "resource" && attrs.shared_name === "" && !attrs.use_node_name_sharing;
  if (!isUnnamed) return { call, isNamed: false };
  const adding = (more: Attrs) => ({ ...call, explicit: { ...explicit, ...more } });
  if (def.name === "VarHandleOp") return { call: adding({ shared_name: ANONYMOUS }), isNamed: false };
  const twin = Object.hasOwn(ANONYMOUS_TWINS, def.name) && findOpDef(ANONYMOUS_TWINS[def.name]!);
  if (twin) {
    const kept = twin.attrs.filter(({ name }) => name in explicit).map(({ name }) => [name, explicit[name]]);
    return { call: { ...call, def: twin, explicit: Object.fromEntries(kept) }, isNamed: false };
  }
  prefix ??= crypto.randomUUID();
  return { call: adding({ shared_name: `${prefix}_${++named}` }), isNamed: true };
}

const OWNER: Kind = {
  ...TENSOR,
  free(handle) {
    destroy(handle);
    TENSOR.free(handle);
  },
};

/** A handle that an op passed on, as `Identity` does. It keeps the owners alive. */
const BORROWER: Kind = { ...TENSOR };

/** A handle that destroys its resource when its last reference goes. */
export function owning(handle: Pointer): Tensor {
  return new Tensor("resource", new EagerValue(new Allocation(handle, OWNER)));
}

/** A handle that came out of an op, if one that went in owns a resource. It may be the same resource. */
export function borrowing(handle: Pointer, inputs: readonly Tensor[]): Tensor | undefined {
  const owners = inputs
    .map((input) => eagerValueOf(input, "use").allocation)
    .filter(({ kind }) => kind === OWNER || kind === BORROWER);
  if (owners.length === 0) return undefined;
  for (const owner of owners) owner.retain();
  using parent = Handle.own(handle, {
    name: "resource",
    free: () => owners.forEach((owner) => void owner.release()),
  });
  return new Tensor("resource", new EagerValue(new Allocation(handle, BORROWER, 0, parent)));
}

/** Straight through C, as the collector calls it, and no tape or graph should see it. */
function destroy(handle: Pointer): void {
  const op = eager.TFE_NewOp(context(), cString("DestroyResourceOp"), status());
  eager.TFE_OpAddInput(op, handle, status());
  const [results, count] = [new Slots(1), new Slots(1)];
  eager.TFE_Execute(op, results.address, count.address, status());
  takeFailure(); // The program may have destroyed it already.
  eager.TFE_DeleteOp(op);
}
