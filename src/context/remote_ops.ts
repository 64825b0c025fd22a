/** What changes for eager ops once the context has joined a cluster. */
import type { ErrorCode } from "../../ffi/error.ts";
import { status, takeFailure } from "../../ffi/status.ts";
import { eager } from "../../ffi/symbols/eager.ts";
import { inlineExecutor, isAsyncExecution } from "./async_execution.ts";
import { context } from "./context.ts";

interface Failure {
  code: ErrorCode;
  message: string;
}

/** How TensorFlow misses a resource that was made before the context had its place in the cluster. */
const STALE = /\/job:localhost\S* (?:not found|unknown device)|Could not find variable/;

let inCluster = false;

export function isInCluster(): boolean {
  return inCluster;
}

export function enterCluster(): void {
  inCluster = true;
  if (!isAsyncExecution()) eager.TFE_ContextSetExecutorForThread(context(), inlineExecutor());
}

/** Even a synchronous executor only sends a remote op, and would blame its failure on a later one. */
export function awaitRemoteOp(): Failure | undefined {
  if (isAsyncExecution()) return undefined;
  eager.TFE_ExecutorWaitForAllPendingNodes(inlineExecutor(), status());
  const failure = takeFailure();
  if (failure) eager.TFE_ExecutorClearError(inlineExecutor());
  return failure;
}

/** Lets the executor go on after a failure, and adds advice if joining the cluster may be its cause. */
export function settleClusterFailure(failure: Failure): Failure {
  if (!inCluster) return failure;
  // An op that failed as it was sent leaves its failure in the executor too.
  awaitRemoteOp();
  if (!STALE.test(failure.message)) return failure;
  const advice = "A Variable made before connectToCluster is out of the cluster's reach: connect first";
  return { ...failure, message: `${advice}. ${failure.message}` };
}
