/** Counts the eager calls that may have changed each variable, so that a copy of its value can be known stale. */
import type { OpDef } from "../../meta/op_def.ts";
import type { HandleContents } from "../tensor/backing.ts";
import { backingOf, type Tensor } from "../tensor/tensor.ts";
import type { Call } from "./plan.ts";

/** The ops that take a variable's handle and only look at it. */
export const READS_VARIABLE: RegExp =
  /^(ReadVariableOp|ResourceGather(Nd)?|VariableShape|VarIsInitializedOp|IsVariableInitialized|DisableCopyOnRead)$/;

/** The writes to some state. */
export class Writes {
  #ended = 0;
  #open = 0;

  /** It differs after each write. While one may be going on it is NaN, which differs even from itself. */
  get version(): number {
    return this.#open > 0 ? Number.NaN : this.#ended;
  }

  begin(): void {
    this.#open++;
  }

  end(): void {
    this.#open--;
    this.#ended++;
  }
}

const logs = new WeakMap<HandleContents, Writes>();
let isReadOnly = false;

/** The writes to the variable behind a handle. Other tensors have none. */
export function writesTo(handle: Tensor): Writes | undefined {
  const contents = handle.dtype === "resource" ? backingOf(handle).contents : undefined;
  if (contents && !logs.has(contents)) logs.set(contents, new Writes());
  return contents && logs.get(contents);
}

/** Whether a node may change a variable by itself. A call or a loop does so only through its functions' nodes. */
export function mayWriteVariable({ name, inputs }: OpDef): boolean {
  if (READS_VARIABLE.test(name) || /^(LookupTable|TensorArray|Stack)/.test(name)) return false;
  return inputs.some(({ dtype, isRef }) => isRef || dtype === "resource");
}

/** Whether an eager call is given a handle, and may do more than read it. A function may do anything. */
export function takesHandleToWrite({ def, inputTypes }: Call): boolean {
  return inputTypes.includes("resource") && def.name !== "Identity" && !READS_VARIABLE.test(def.name);
}

/** Notes that a call which `takesHandleToWrite` begins. Gives the writes for the caller to end. */
export function beginWrites({ outputTypes }: Call, inputs: readonly Tensor[]): Writes[] {
  if (isReadOnly) return [];
  const writes = inputs.flatMap((input) => writesTo(input) ?? []);
  for (const write of writes) write.begin();
  // A dataset, or another handle, can write to the variable unseen at any later time.
  return outputTypes.some((dtype) => dtype === "resource" || dtype === "variant") ? [] : writes;
}

/** Runs a callback whose calls are known to change no variable. */
export function readingOnly<T>(callback: () => T): T {
  const before = isReadOnly;
  isReadOnly = true;
  try {
    return callback();
  } finally {
    isReadOnly = before;
  }
}
