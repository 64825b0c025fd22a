/** A `TFE_Op` that is kept, attrs and all, from one execution of a call to the next. */
import { TensorFlowError } from "../../ffi/error.ts";
import { Allocation, Handle, type Kind } from "../../ffi/handle.ts";
import { cString } from "../../ffi/memory.ts";
import { check, status } from "../../ffi/status.ts";
import { eager } from "../../ffi/symbols/eager.ts";
import { context, contextEpoch } from "../context/context.ts";
import { currentDevice, devices, eagerDevice } from "../context/devices.ts";
import { encodedAttrs } from "./native_attrs.ts";
import type { Call } from "./plan.ts";

const OP: Kind = { name: "op", free: (pointer) => eager.TFE_DeleteOp(pointer), tally: undefined };

/** TensorFlow's name for a resource that belongs to its handle, and that no other handle can reach. */
const ANONYMOUS = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

let sole: { epoch: number; name: string | undefined } | undefined;

/** The name of the context's device, if it has only one. */
export function soleDevice(): string | undefined {
  if (sole?.epoch !== contextEpoch()) {
    const all = devices();
    sole = { epoch: contextEpoch(), name: all.length === 1 ? all[0]!.name : undefined };
  }
  return sole.name;
}

export class PreparedOp extends Handle {
  readonly #call: Call;
  readonly #epoch = contextEpoch();
  readonly #name: Uint8Array;
  readonly #attrs: readonly (readonly [name: Uint8Array, value: Uint8Array])[];
  #scope = currentDevice();
  /** An executed op stays on its device, which is right for the next inputs only if there is no other. */
  readonly #staysPlaced = soleDevice() !== undefined;

  private constructor(call: Call) {
    const { def, attrs } = call;
    if ([...def.inputs, ...def.outputs].some((arg) => arg.isRef)) {
      throw new TensorFlowError(
        "FAILED_PRECONDITION",
        `Cannot run ${def.name} eagerly: it uses ref-typed tensors, which need a graph. ` +
          "Call it inside graph.build(...), or use its resource-based counterpart",
        { op: def.name },
      );
    }
    // Eager variables with no name would else all be the same variable.
    const unnamed = def.name === "VarHandleOp" && attrs.shared_name === "";
    const encoded = encodedAttrs(call, unnamed ? { shared_name: ANONYMOUS } : undefined);
    const name = cString(def.name);
    const pointer = eager.TFE_NewOp(context(), name, status());
    check(`run ${def.name}`, def.name);
    super(new Allocation(pointer, OP));
    this.#call = call;
    this.#name = name;
    this.#attrs = encoded;
  }

  /** The call's op, ready for its inputs. */
  static for(call: Call): PreparedOp {
    let op = call.prepared as PreparedOp | undefined;
    if (op === undefined || op.disposed || op.#epoch !== contextEpoch()) {
      op?.dispose();
      op = new PreparedOp(call);
      call.prepared = op;
      op.reset();
    } else if (op.#scope !== currentDevice()) {
      op.#scope = currentDevice();
      op.reset();
    }
    return op;
  }

  /** Readies the op for the next execution. Executing drops the inputs, unless TensorFlow rewrote the op. */
  finish(): void {
    if (!this.#staysPlaced || eager.TFE_OpGetFlatInputCount(this.pointer, status()) !== 0) this.reset();
  }

  /** Drops the inputs and the placement. That drops the attrs too, so they are set again. */
  reset(): void {
    const { pointer } = this;
    const op = this.#call.def.name;
    try {
      eager.TFE_OpReset(pointer, this.#name, cString(eagerDevice() || (soleDevice() ?? "")), status());
      check(`run ${op}`, op);
      for (const [name, value] of this.#attrs) {
        eager.TFE_OpSetAttrValueProto(pointer, name, value, value.length, status());
        check(`run ${op}`, op);
      }
    } catch (error) {
      this.dispose();
      throw error;
    }
  }
}
