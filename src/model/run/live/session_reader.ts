/** Reads a session's state, through nodes that are added for the purpose. */
import { TensorFlowError } from "../../../../ffi/error.ts";
import type { Session } from "../../../graph/session/session.ts";
import type { Tensor } from "../../../tensor/tensor.ts";

const UNSET = ["FAILED_PRECONDITION", "NOT_FOUND", "ABORTED"];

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
