/** Eager ops that return at once, and run in order on a thread of TensorFlow's. */

import process from "node:process";
import { TensorFlowError } from "../../ffi/error.ts";
import type { Pointer } from "../../ffi/runtime/native.ts";
import { check, status, takeFailure } from "../../ffi/status.ts";
import { eager } from "../../ffi/symbols/eager.ts";
import { checkChoice, refuseStray } from "../base/options.ts";
import { drainBacklog } from "./backlog.ts";
import { context, nextEpoch } from "./context.ts";

/** Like the context, these are never deleted. */
let executors: { inline: Pointer; queued: Pointer } | undefined;
let inline: Pointer | undefined;
let enabled = false;

/** The executor of this thread while async execution is off, once something has had to replace the default. */
export function inlineExecutor(): Pointer {
  // No streaming: a task would queue the ops of a stream, and answer before they had run.
  inline ??= eager.TFE_NewExecutor(0, 0, 0);
  return inline;
}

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
export function setAsyncExecution(on: boolean, ...extra: []): void {
  refuseStray("run tf.setAsyncExecution", [on], extra);
  checkChoice("set async execution", "its argument", on, [true, false]);
  if (on === enabled) return;
  const from = context();
  if (!executors) {
    executors = { inline: inlineExecutor(), queued: eager.TFE_NewExecutor(1, 1, 0) };
    // A kernel must not be running while the process tears TensorFlow down. Deno has no "exit" after a throw.
    process.on("exit", awaitQueue).on("uncaughtExceptionMonitor", awaitQueue);
  }
  try {
    sync();
  } finally {
    eager.TFE_ContextSetExecutorForThread(from, on ? executors.queued : executors.inline);
    enabled = on;
    // An op stays with the executor that it was prepared for.
    nextEpoch();
  }
}

/** Waits for every queued op, and throws the first failure among them. */
export function sync(): void {
  if (!enabled) return;
  drainBacklog();
  eager.TFE_ExecutorWaitForAllPendingNodes(executors!.queued, status());
  eager.TFE_ExecutorClearError(executors!.queued);
  check("finish the queued ops");
}

/** Waits for the queue, and gives its failure, which it keeps. */
function awaitQueue(): { message: string } | undefined {
  eager.TFE_ExecutorWaitForAllPendingNodes(executors!.queued, status());
  return takeFailure();
}

/** `check`, for a call that waits on a queued op: once it has thrown that op's failure, later ops run. */
export function checkAwaited(attempt: string): void {
  const failure = takeFailure();
  if (!failure) return;
  recoverExecutor(failure.message);
  throw new TensorFlowError(failure.code, `Cannot ${attempt}: ${failure.message}`);
}

/** Lets the executor take ops again. Given the `reported` message, it leaves any other failure to surface. */
export function recoverExecutor(reported?: string): void {
  if (!enabled) return;
  const failure = awaitQueue();
  // TensorFlow appends lines to a failure as it passes it on.
  if (failure && (reported?.includes(failure.message.split("\n")[0]!) ?? true))
    eager.TFE_ExecutorClearError(executors!.queued);
}
