/** Why a model cannot leave its session. */
import { cannot } from "../../../../ffi/error.ts";
import type { NodeDef } from "../../../../meta/protos/mod.ts";
import { obstacle } from "../../../function/interpreter.ts";
import { inOrder } from "../../../graphdef/order.ts";
import { withIndex } from "../../../graphdef/tensor_names.ts";
import { usesOp } from "../../graph/state_ops.ts";
import { type ModelSignature, showName } from "../../signature.ts";
import type { Layout } from "./layout.ts";

export const LEAVE_SESSION = "train or trace this model";
const WRITES_STATE =
  /^(Assign|(Resource)?(Scatter|(Sparse)?Apply)(?!Nd$)|LookupTable(Insert|Remove)|Queue(En|De)queue)/;

/** The nodes of the graph that a signature runs. */
export function nodesOf({ nodes }: Layout, { inputs, outputs, targets }: ModelSignature): NodeDef[] {
  const fed = new Set(inputs.flatMap(({ tensor, optional }) => (optional ? [] : withIndex(tensor))));
  const roots = [...targets, ...outputs.map(({ tensor }) => tensor)];
  return inOrder(nodes, roots, (input) => fed.has(withIndex(input)));
}

export function refuseUntraceable(nodes: readonly NodeDef[]): void {
  const problem = nodes.map(({ op }) => obstacle(op)).find(Boolean);
  if (!problem) return;
  const reason = `it uses ${problem}, which only a session runs. Export it again with TF2. It still runs outside tapes and traces`;
  throw cannot(LEAVE_SESSION, reason, { code: "UNIMPLEMENTED" });
}

/** What a run wrote after the state was copied would be lost. */
export function refuseWritesInFlight(layout: Layout, inFlight: readonly ModelSignature[]): void {
  for (const signature of new Set(inFlight)) {
    if (!usesOp(nodesOf(layout, signature), layout.graph, (op) => WRITES_STATE.test(op))) continue;
    const reason = `a runAsync of ${showName(signature.name)}, which changes its state, has not ended. Await it first`;
    throw cannot(LEAVE_SESSION, reason, { code: "FAILED_PRECONDITION" });
  }
}
