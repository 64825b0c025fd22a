/** Reads a session's state, through nodes that are added for the purpose. */
import { TensorFlowError } from "../../../../ffi/error.ts";
import { opDef } from "../../../../meta/registry.ts";
import type { Session } from "../../../graph/session/session.ts";
import { attrsOf } from "../../../graphdef/nodes.ts";
import { call } from "../../../ops/ops.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import { type Resource, sharedNameOf } from "./resources.ts";

const UNSET = ["FAILED_PRECONDITION", "NOT_FOUND", "ABORTED"];

/** A resource's handle in the session's graph. That of a function's node comes from a twin with its shared name. */
export function handleInSession(
  { graph }: Session,
  { node, isInFunction }: Pick<Resource, "node"> & Partial<Resource>,
  inputs: () => Tensor[] = () => [],
): Tensor {
  if (!isInFunction) return graph.tensor(node.name);
  const attrs = { ...attrsOf(node, opDef(node.op)), shared_name: sharedNameOf(node) };
  return call(node.op, inputs(), attrs)[0] as Tensor;
}

/** The values of the tensors that `build` adds to the session's graph. What has no value yet gives `undefined`. */
export function fetchState(session: Session, build: () => Tensor[]): (Tensor | undefined)[] {
  const attempt = (some: Tensor[]): (Tensor | undefined)[] => {
    try {
      return some.length > 0 ? session.run(some) : [];
    } catch (error) {
      if (!(error instanceof TensorFlowError && UNSET.includes(error.code))) throw error;
      return some.length === 1 ? [undefined] : some.flatMap((one) => attempt([one]));
    }
  };
  return attempt(session.graph.build(build));
}
