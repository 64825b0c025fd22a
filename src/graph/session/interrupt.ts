/** Giving up on a run: at its signal, or at its timeout. */
import { TensorFlowError } from "../../../ffi/error.ts";
import type { AsyncRunOptions } from "./options.ts";

/** A run that can be given up on. */
export interface Abandonable {
  hasStarted(): boolean;
  /** False if it is too late, as the run has ended. */
  abandon(): boolean;
}

/**
 * TensorFlow times out a started run itself, and only then is it sure to have no further effect. But it
 * first waits for the kernel that is running, so it gets only this long.
 */
const GRACE_MS = 50;

/** Settles as `result` does, unless the signal or the timeout comes first. */
export function interruptible<T>(
  result: Promise<T>,
  { signal, timeout }: AsyncRunOptions,
  run: Abandonable,
): Promise<T> {
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  const stopWatching = () => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  };
  const giveUp = (reason: unknown) => {
    stopWatching();
    if (run.abandon()) reject(reason);
  };
  const abort = () => giveUp(signal!.reason);
  const expire = () =>
    giveUp(new TensorFlowError("DEADLINE_EXCEEDED", `Cannot run the session: it took over ${timeout} ms`));
  const atDeadline = () => {
    if (run.hasStarted()) timer = setTimeout(expire, GRACE_MS);
    else expire();
  };

  let timer = timeout === undefined ? undefined : setTimeout(atDeadline, timeout);
  signal?.addEventListener("abort", abort);
  result.finally(stopWatching).then(resolve, reject);
  return promise;
}
