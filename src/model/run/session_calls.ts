/** The ways in which a model uses a session. */
import { restate, TensorFlowError } from "../../../ffi/error.ts";
import type { TensorData } from "../../../meta/op_def.ts";
import type { Fetched } from "../../graph/session/runner.ts";
import type { Session } from "../../graph/session/session.ts";
import type { FeedValue } from "../../graph/session/values.ts";
import { dataOf } from "../../tensor/tensor.ts";
import { type ModelSignature, type NamedTensor, showName } from "../signature.ts";
import type { Offloadable, Runnable } from "./runner.ts";

export function sessionCallable(
  session: Session,
  { name, inputs, outputs, targets }: ModelSignature,
): Runnable {
  const tensors = (named: readonly NamedTensor[]) => named.map(({ tensor }) => tensor);
  const prepared = session.prepare(tensors(outputs), tensors(inputs), { targets });
  // The user ran a signature, and knows of no session.
  const reworded = (error: unknown) =>
    error instanceof TensorFlowError && error.attempt === "run the session"
      ? restate(error, `run ${showName(name)}`)
      : error;
  return {
    run(feeds) {
      try {
        return prepared.run(feeds as FeedValue[]);
      } catch (error) {
        throw reworded(error);
      }
    },
    runAsync: (feeds, limits) =>
      prepared.runAsync(feeds as FeedValue[], limits).catch((error) => {
        throw error === limits.signal?.reason ? error : reworded(error);
      }),
  };
}

/** The values of tensors that need no feeds. */
export function fetchData(session: Session, tensors: readonly string[]): Offloadable<TensorData[]> {
  const take = (fetched: Fetched) => {
    using values = fetched;
    return values.map(dataOf);
  };
  return { now: () => take(session.run(tensors)), later: () => session.runAsync(tensors).then(take) };
}
