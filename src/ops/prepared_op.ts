/** A `TFE_Op` that is kept, attrs and all, from one execution of a call to the next. */
import { TensorFlowError } from "../../ffi/error.ts";
import { Allocation, Handle, type Kind } from "../../ffi/handle.ts";
import { cString } from "../../ffi/memory.ts";
import { check, status } from "../../ffi/status.ts";
import { eager } from "../../ffi/symbols/eager.ts";
import type { Attrs } from "../../meta/op_def.ts";
import { context, contextEpoch } from "../context/context.ts";
import { currentDevice, devices, eagerDevice } from "../context/devices.ts";
import { placeKernel, type WrappedKernels } from "./kernel_cache.ts";
import { type EncodedAttrs, encodedAttrs } from "./native_attrs.ts";
import { EAGER_WORKAROUNDS } from "./one_dnn/mod.ts";
import type { Workaround } from "./one_dnn/workaround.ts";
import { unshared } from "./own_resources.ts";
import type { Call } from "./plan.ts";
import { takesHandleToWrite } from "./writes.ts";

const OP: Kind = { name: "op", free: (pointer) => eager.TFE_DeleteOp(pointer), tally: undefined };

let sole: { epoch: number; name: string | undefined } | undefined;

/** The name of the context's device, if it has only one. */
export function soleDevice(): string | undefined {
  if (sole?.epoch !== contextEpoch()) {
    const all = devices();
    sole = { epoch: contextEpoch(), name: all.length === 1 ? all[0]!.name : undefined };
  }
  return sole.name;
}

/** The seeds with which a stream goes on, once its kernel has been dropped so many times. */
function laterSeeds({ attrs }: Call, drops: number): Attrs {
  const key = "seed2" in attrs ? "seed2" : "seed";
  return { [key]: BigInt.asIntN(64, BigInt(attrs[key] as number) + BigInt(drops) * 0x9e3779b97f4a7c15n) };
}

export class PreparedOp extends Handle {
  /** Set if the op must run as a function. */
  readonly wrapper: WrappedKernels | undefined;
  /** Whether it makes a resource under a name of its own, and so runs only once. */
  readonly namesResource: boolean;
  readonly workaround: Workaround | undefined;
  readonly mayWrite: boolean;
  readonly #call: Call;
  readonly #epoch = contextEpoch();
  readonly #name: Uint8Array;
  readonly #attrs: EncodedAttrs;
  #scope = currentDevice();
  /** An executed op stays on its device, which is right for the next inputs only if there is no other. */
  readonly #staysPlaced = soleDevice() !== undefined;

  private constructor(call: Call) {
    const { def } = call;
    if ([...def.inputs, ...def.outputs].some((arg) => arg.isRef)) {
      throw new TensorFlowError(
        "FAILED_PRECONDITION",
        `Cannot run ${def.name} eagerly: it uses ref-typed tensors, which need a graph. ` +
          "Call it inside graph.build(...), or use its resource-based counterpart",
        { op: def.name },
      );
    }
    const { call: actual, isNamed } = unshared(call);
    const encoded = encodedAttrs(actual);
    const { wrapper, drops } = placeKernel(actual, encoded);
    const name = cString(actual.def.name);
    const pointer = eager.TFE_NewOp(context(), name, status());
    check(`run ${def.name}`, def.name);
    super(new Allocation(pointer, OP));
    this.#call = call;
    this.#name = name;
    this.#attrs = drops === 0 ? encoded : encodedAttrs(actual, laterSeeds(actual, drops));
    this.wrapper = wrapper;
    this.workaround = EAGER_WORKAROUNDS.get(def.name);
    this.mayWrite = takesHandleToWrite(call);
    this.namesResource = isNamed;
  }

  /** The call's op, ready for its inputs. */
  static for(call: Call): PreparedOp {
    let op = call.prepared as PreparedOp | undefined;
    if (op === undefined || op.disposed || op.#epoch !== contextEpoch() || op.wrapper?.isRemoved) {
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
    if (this.namesResource) this.dispose();
    else if (!this.#staysPlaced || eager.TFE_OpGetFlatInputCount(this.pointer, status()) !== 0) this.reset();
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
