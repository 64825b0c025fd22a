/** A `TF_Session`, and the runs on it. */

import { TensorFlowError } from "../../../ffi/error.ts";
import { Handle, type Kind } from "../../../ffi/handle.ts";
import type { OffThreadCall } from "../../../ffi/off_thread.ts";
import type { Pointer } from "../../../ffi/runtime/native.ts";
import { status, takeFailure } from "../../../ffi/status.ts";
import { core } from "../../../ffi/symbols/core.ts";
import { sessionRunOffThread, sessions } from "../../../ffi/symbols/session.ts";
import { type Observer, observers } from "../../ops/observers.ts";
import { adopt, group } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Frame } from "./frame.ts";
import { interruptible } from "./interrupt.ts";
import { type AsyncRunOptions, type RunOptions, runOptionBytes, withTimeout } from "./options.ts";
import type { RunSpec } from "./run_spec.ts";

/** The fetched tensors, in order. `using` disposes them all. */
export type Fetched = Tensor[] & Disposable;

export interface SessionObserver extends Observer {
  /** Adds to the options of every run. */
  amendRun?(spec: RunSpec, options: RunOptions | undefined): RunOptions | undefined;
}

function observedOptions(spec: RunSpec, given: RunOptions | undefined): RunOptions | undefined {
  let options = given;
  for (const observer of observers as readonly SessionObserver[])
    options = observer.amendRun?.(spec, options) ?? options;
  return options;
}

const SESSION: Kind = {
  name: "Session",
  free(pointer) {
    close(pointer);
    sessions.TF_DeleteSession(pointer, status());
    takeFailure();
  },
};

/** What a session is charged, so that dropped ones bring a sweep. Its true size cannot be asked. */
const SESSION_BYTES = 2 ** 20;

/** Cancels whatever is running. */
function close(session: Pointer): void {
  sessions.TF_CloseSession(session, status());
  takeFailure();
}

export class Runner {
  readonly handle: Handle;
  readonly #pointer: Pointer;
  readonly #maxPending: number;
  /** Async runs that have not ended, and those of them that nobody awaits any more. */
  #pending = 0;
  #abandoned = 0;

  constructor(pointer: Pointer, graph: Handle, maxPending: number) {
    this.handle = Handle.own(pointer, SESSION, { parent: graph, bytes: SESSION_BYTES });
    this.#pointer = pointer;
    this.#maxPending = maxPending;
  }

  run(frame: Frame, values: readonly unknown[], given: RunOptions | undefined): Fetched {
    const options = observedOptions(frame.spec, given);
    try {
      frame.feed(values);
      const { inlining } = frame;
      const bytes = options && withTimeout(runOptionBytes(options), options.timeout);
      frame.configure(bytes, options?.onMetadata, inlining?.suitsSync() ?? false);
      const args = frame.args(this.handle.pointer, status());
      const start = performance.now();
      if (!frame.spec.isEmpty) sessions.TF_SessionRun(...args);
      if (inlining) inlining.lastMs = performance.now() - start;
      const results = frame.take(status());
      for (const result of results) adopt(result);
      return group(results);
    } finally {
      frame.clear();
    }
  }

  /** Calls `release` once the frame is free again, which after an abort is later than the rejection. */
  runAsync(
    frame: Frame,
    values: readonly unknown[],
    options: AsyncRunOptions,
    release?: () => void,
  ): Promise<Fetched> {
    const { signal, timeout } = options;
    const amended = observedOptions(frame.spec, options) ?? options;
    const { onMetadata } = amended;
    const deadline = timeout === undefined ? undefined : performance.now() + timeout;
    const bytes = runOptionBytes(amended);
    signal?.throwIfAborted();
    this.#checkRoom();
    let own: Pointer | undefined;
    let call: OffThreadCall<unknown>;
    try {
      frame.feed(values);
      const session = this.handle.pointer;
      if (frame.spec.isEmpty) {
        const echoes = frame.take(status());
        frame.clear();
        return Promise.resolve(group(echoes));
      }
      call = sessionRunOffThread(() => {
        const inline = frame.inlining?.suitsAsync(this.#pending) ?? false;
        frame.configure(withTimeout(bytes, deadline && deadline - performance.now()), onMetadata, inline);
        own = core.TF_NewStatus();
        return frame.args(session, own);
      });
    } catch (error) {
      frame.clear();
      throw error;
    }

    const allocation = this.handle.allocation.retain();
    this.#pending++;
    let abandoned = false;
    let ended = false;
    const finish = async (): Promise<Fetched> => {
      try {
        await call.result;
        return group(abandoned ? [] : frame.take(own!));
      } finally {
        ended = true;
        frame.clear();
        release?.();
        if (own) core.TF_DeleteStatus(own);
        this.#pending--;
        if (abandoned) this.#abandoned--;
        this.#cancelIfUnwanted();
        allocation.release();
      }
    };
    if (!signal && timeout === undefined) return finish();
    return interruptible(finish(), options, {
      hasStarted: () => call.started,
      abandon: () => {
        if (ended) return false;
        abandoned = true;
        this.#abandoned++;
        call.abandon();
        this.#cancelIfUnwanted();
        return true;
      },
    });
  }

  dispose(): void {
    this.handle.dispose();
    this.#cancelIfUnwanted();
  }

  #checkRoom(): void {
    if (this.#pending < this.#maxPending) return;
    throw new TensorFlowError(
      "RESOURCE_EXHAUSTED",
      `Cannot queue the run: ${this.#pending} are unfinished, which is the most. Await some first, or raise maxPending`,
    );
  }

  /** TensorFlow cannot cancel one run, only all of a session's. An abandoned one might else wait for ever. */
  #cancelIfUnwanted(): void {
    if (this.handle.disposed && this.#pending > 0 && this.#pending === this.#abandoned) close(this.#pointer);
  }
}
