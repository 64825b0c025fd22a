/** Eager ops that return at once, and run in order on a thread of TensorFlow's. */
import process from "node:process";
import type { Pointer } from "../../ffi/native.ts";
import { check, status, takeFailure } from "../../ffi/status.ts";
import { eager } from "../../ffi/symbols/eager.ts";
import { context } from "./context.ts";
import { checkChoice } from "./options.ts";

/** Like the context, these are never deleted. */
let executors: { inline: Pointer; queued: Pointer } | undefined;
let enabled = false;

export function isAsyncExecution(): boolean {
  return enabled;
}

/**
 * Turns async execution on or off. While it is on, an op is queued and returns at once; reading a result
 * waits for it, and a failure surfaces at a later op, at a read, or at `sync`. Turning it off waits.
 *
 * @example
 * ```ts
 * tf.setAsyncExecution(true);
 * const y = tf.ops.MatMul([[1, 2]], [[3], [4]]);
 * tf.sync();
 * tf.setAsyncExecution(false);
 * ```
 */
export function setAsyncExecution(on: boolean): void {
  checkChoice("set async execution", "its argument", on, [true, false]);
  if (on === enabled) return;
  const from = context();
  if (!executors) {
    executors = { inline: eager.TFE_NewExecutor(0, 1, 0), queued: eager.TFE_NewExecutor(1, 1, 0) };
    // A kernel must not be running while the process tears TensorFlow down.
    process.on("exit", recoverExecutor);
  }
  try {
    sync();
  } finally {
    eager.TFE_ContextSetExecutorForThread(from, on ? executors.queued : executors.inline);
    enabled = on;
  }
}

/** Waits for every queued op, and throws the first failure among them. */
export function sync(): void {
  if (!enabled) return;
  eager.TFE_ExecutorWaitForAllPendingNodes(executors!.queued, status());
  eager.TFE_ExecutorClearError(executors!.queued);
  check("finish the queued ops");
}

/** Lets the executor take ops again, once its failure has been reported. */
export function recoverExecutor(): void {
  if (!enabled) return;
  eager.TFE_ExecutorWaitForAllPendingNodes(executors!.queued, status());
  if (takeFailure()) eager.TFE_ExecutorClearError(executors!.queued);
}
