/** Reads a loaded model's state, from its session or from wherever training has moved it. */
import { TensorFlowError } from "../../../ffi/error.ts";
import type { Attrs, TensorData } from "../../../meta/op_def.ts";
import type { NodeDef } from "../../../meta/protos/mod.ts";
import { opDef } from "../../../meta/registry.ts";
import { attrsOf } from "../../graphdef/nodes.ts";
import { call } from "../../ops/ops.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import { tensorFromData } from "../../tensor/create.ts";
import { tidy } from "../../tensor/scope.ts";
import { dataOf, type Tensor } from "../../tensor/tensor.ts";
import { sharedNameOf } from "../run/live/resources.ts";
import { LiveRunner } from "../run/live/runner.ts";
import { fetchState } from "../run/live/session_reader.ts";
import type { SessionRunner } from "../run/session_runner.ts";

const UNSET = ["FAILED_PRECONDITION", "ABORTED"];

/** A node that makes a resource. */
export interface Holder {
  readonly node: NodeDef;
  /** Its name in the model's graph. One from a function has none, and is found by its shared name. */
  readonly savedName: string | undefined;
  /** The values of its inputs. */
  readonly inputs?: readonly TensorData[];
}

/** Each read gives `undefined` for a resource that has no value yet. */
export class Snapshot {
  readonly #runner: LiveRunner | SessionRunner;

  constructor(runner: LiveRunner | SessionRunner) {
    this.#runner = runner;
  }

  variables(holders: readonly Holder[]): (TensorData | undefined)[] {
    return this.#read(holders, (handle, { op }, { dtype }) => [
      op === "VarHandleOp" ? raw.ReadVariableOp(handle, { dtype }) : raw.Identity(handle),
    ]);
  }

  table(holder: Holder): [keys: TensorData, values: TensorData] | undefined {
    const [keys, values] = this.#read([holder], (handle, { op }, { key_dtype, value_dtype }) => {
      const exportOp = op.endsWith("V2") ? raw.LookupTableExportV2 : raw.LookupTableExport;
      return [...exportOp(handle, { Tkeys: key_dtype, Tvalues: value_dtype })];
    });
    return keys && values && [keys, values];
  }

  holdsElements(queue: Holder): boolean {
    const [size] = this.#read([queue], (handle, { op }) => [
      op.endsWith("V2") ? raw.QueueSizeV2(handle) : raw.QueueSize(handle),
    ]);
    return size !== undefined && (size.content as Uint8Array).some(Boolean);
  }

  #read(
    holders: readonly Holder[],
    read: (handle: unknown, node: NodeDef, attrs: Attrs) => Tensor[],
  ): (TensorData | undefined)[] {
    const runner = this.#runner;
    const from = (handle: unknown, node: NodeDef) => read(handle, node, attrsOf(node, opDef(node.op)));
    const eager = (live: LiveRunner, { node, savedName }: Holder): (Tensor | undefined)[] => {
      const handle = (savedName && live.state.given(savedName)) || live.state.resourceOf(node)?.[0];
      try {
        return handle ? eagerly(() => from(handle, node)) : [undefined];
      } catch (error) {
        if (error instanceof TensorFlowError && UNSET.includes(error.code)) return [undefined];
        throw error;
      }
    };
    let data: (TensorData | undefined)[] = [];
    tidy(() => {
      const values =
        runner instanceof LiveRunner
          ? holders.flatMap((holder) => eager(runner, holder))
          : fetchState(runner.session, () =>
              holders.flatMap((holder) => from(handleIn(runner, holder), holder.node)),
            );
      data = values.map((value) => value && dataOf(value));
    });
    return data;
  }
}

function handleIn({ session }: SessionRunner, { node, savedName, inputs = [] }: Holder): Tensor {
  if (savedName) return session.graph.tensor(savedName);
  const attrs = { ...attrsOf(node, opDef(node.op)), shared_name: sharedNameOf(node) };
  return call(
    node.op,
    inputs.map((data) => tensorFromData(data)),
    attrs,
  )[0] as Tensor;
}
