/** Runs a program off the JS thread. */

import { TensorFlowError } from "../../ffi/error.ts";
import { Slots } from "../../ffi/memory.ts";
import { relieve } from "../../ffi/reclaim.ts";
import { check, status, takeFailure } from "../../ffi/status.ts";
import { core } from "../../ffi/symbols/core.ts";
import { eager } from "../../ffi/symbols/eager.ts";
import { cancellation, executeOffThread } from "../../ffi/symbols/execute_async.ts";
import { tapesTracking } from "../autodiff/tape.ts";
import { isAsyncExecution, setAsyncExecution } from "../context/async_execution.ts";
import { currentBuilder } from "../graph/builder.ts";
import { interruptible } from "../graph/session/interrupt.ts";
import { maxPendingOf } from "../graph/session/options.ts";
import { type Observer, observers } from "../ops/observers.ts";
import { explainFailure } from "../ops/op_errors.ts";
import type { Call } from "../ops/plan.ts";
import { PreparedOp } from "../ops/prepared_op.ts";
import { settle } from "../ops/settle.ts";
import { beginWrites, type Writes } from "../ops/writes.ts";
import { EagerValue } from "../tensor/eager_value.ts";
import { dispose } from "../tensor/scope.ts";
import { eagerValueOf, Tensor } from "../tensor/tensor.ts";
import { callAttrs } from "./call_attrs.ts";
import { inProgram } from "./execute.ts";
import type { Program } from "./program.ts";
import { describe } from "./value_type.ts";

export interface ExecuteAsyncOptions {
  readonly xla?: boolean;
  /** Rejects with the signal's reason, and cancels the ops that can be cancelled. */
  readonly signal?: AbortSignal | undefined;
  /** Milliseconds after which it does the same with `DEADLINE_EXCEEDED`. */
  readonly timeout?: number | undefined;
}

export interface AsyncCallObserver extends Observer {
  /** Hears of each run that succeeds, before its outputs are handed over. */
  asyncCallEnded?(call: EndedCall): void;
}

/** A call that has given its outputs. */
export interface EndedCall {
  readonly name: string;
  readonly xla: boolean;
  /** On the clock of `performance.now`. */
  readonly startMs: number;
  readonly outputs: readonly Tensor[];
}

let pending = 0;

/**
 * `inputs` are its params, then its captures. They and the program may be disposed as soon as this has
 * returned its promise. No `tidy` owns the results.
 */
export async function executeAsync(
  program: Program,
  inputs: readonly Tensor[],
  { xla = false, signal, timeout }: ExecuteAsyncOptions = {},
): Promise<Tensor[]> {
  checkCanRun(program.trace.name, inputs);
  signal?.throwIfAborted();
  relieve();
  const watching: AsyncCallObserver[] = [...observers];
  const startMs = watching.length > 0 ? performance.now() : 0;
  const run = new Run(program, inputs, xla);
  const isLimited = signal || timeout !== undefined;
  const outputs = await (isLimited ? interruptible(run.result, { signal, timeout }, run) : run.result);
  for (const observer of watching)
    observer.asyncCallEnded?.({ name: program.trace.name, xla, startMs, outputs });
  return outputs;
}

/** Refuses where ops are not run but added to a graph. */
export function refuseWhileTracing(name: string): void {
  if (!currentBuilder()) return;
  throw new TensorFlowError(
    "FAILED_PRECONDITION",
    `Cannot run ${name} asynchronously: a graph or a compiled function is being built. Call it directly`,
  );
}

function checkCanRun(name: string, inputs: readonly Tensor[]): void {
  const attempt = `run ${name} asynchronously`;
  refuseWhileTracing(name);
  if (tapesTracking(inputs).length > 0) {
    throw new TensorFlowError(
      "FAILED_PRECONDITION",
      `Cannot ${attempt}: a gradient tape tracks its inputs, and would miss the run. Call it directly`,
    );
  }
  if (pending < maxPendingOf(attempt, {})) return;
  throw new TensorFlowError(
    "RESOURCE_EXHAUSTED",
    `Cannot ${attempt}: ${pending} runs are unfinished, which is the most. Await some first`,
  );
}

/** One execution. Its op has references of its own to the inputs. */
class Run {
  readonly result: Promise<Tensor[]>;
  readonly #call: Call;
  readonly #op: PreparedOp;
  readonly #count = new Slots(1);
  readonly #outputs: Slots;
  readonly #status;
  readonly #canceller;
  readonly #job;
  #state: "running" | "abandoned" | "ended" = "running";

  constructor(program: Program, inputs: readonly Tensor[], xla: boolean) {
    this.#call = callOf(program, inputs, xla);
    this.#op = prepare(this.#call, inputs);
    this.#count.setInt(0, program.resultTypes.length);
    this.#outputs = new Slots(program.resultTypes.length);
    this.#status = core.TF_NewStatus();
    this.#canceller = cancellation.TFE_NewCancellationManager();
    const op = this.#op.pointer;
    cancellation.TFE_OpSetCancellationManager(op, this.#canceller, status());
    this.#job = executeOffThread(() => [op, this.#outputs.address, this.#count.address, this.#status]);
    this.result = this.#finish(program, beginWrites(this.#call, inputs));
  }

  hasStarted(): boolean {
    return this.#job.started;
  }

  abandon(): boolean {
    if (this.#state === "ended") return false;
    this.#state = "abandoned";
    this.#job.abandon();
    cancellation.TFE_CancellationManagerStartCancel(this.#canceller);
    return true;
  }

  async #finish(program: Program, writes: readonly Writes[]): Promise<Tensor[]> {
    const held = program.hold();
    pending++;
    try {
      await this.#job.result;
      const failure = takeFailure(this.#status);
      if (failure) throw inProgram(explainFailure(this.#call, failure), program);
      const outputs = program.resultTypes.map((type, i) =>
        describe(new Tensor(type.dtype, EagerValue.ready(this.#outputs.pointer(i), type.dtype)), type),
      );
      if (this.#state === "abandoned") dispose(outputs);
      return outputs;
    } finally {
      this.#state = "ended";
      pending--;
      for (const write of writes) write.end();
      this.#op.dispose();
      cancellation.TFE_DeleteCancellationManager(this.#canceller);
      core.TF_DeleteStatus(this.#status);
      held.dispose();
    }
  }
}

/** By the function's own name: how a `StatefulPartitionedCall` runs depends on a switch that `execute` flips. */
function callOf(program: Program, inputs: readonly Tensor[], xla: boolean): Call {
  const fn = program.function(xla ? "xla" : "plain");
  fn.register();
  const def = { ...fn.signature, attrs: [{ name: "config_proto", type: "string", default: "" } as const] };
  return settle(def, inputs, undefined, callAttrs(program, xla));
}

/**
 * An op stays with the executor that it was made under, and this one must not join the queue of async
 * execution. Leaving that mode also waits for the queued ops, whose effects the run must see.
 */
function prepare(call: Call, inputs: readonly Tensor[]): PreparedOp {
  const wasAsync = isAsyncExecution();
  try {
    setAsyncExecution(false);
    const op = PreparedOp.for(call);
    for (const input of inputs) {
      eager.TFE_OpAddInput(op.pointer, eagerValueOf(input, "use").pointer, status());
      check(`run ${call.def.name}`);
    }
    return op;
  } catch (error) {
    call.prepared?.[Symbol.dispose]();
    throw error;
  } finally {
    setAsyncExecution(wasAsync);
  }
}
