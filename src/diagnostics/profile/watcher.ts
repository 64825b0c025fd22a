/** Watches eager ops, compiled calls and session runs. Its hooks are in place only while something records. */

import { TensorFlowError } from "../../../ffi/error.ts";
import { DTYPES } from "../../../meta/dtypes.ts";
import { showShape } from "../../../meta/show.ts";
import { callWatcher, executeUnwatched } from "../../function/execute.ts";
import { asyncCallWatcher, type EndedCall } from "../../function/execute_async.ts";
import type { Program } from "../../function/program.ts";
import { type RunOptions, runOptionBytes } from "../../graph/session/options.ts";
import { runWatcher } from "../../graph/session/runner.ts";
import type { Step } from "../../graph/session/step.ts";
import { eagerExecutor } from "../../ops/eager_executor.ts";
import type { Call } from "../../ops/plan.ts";
import { eagerly, mode } from "../../ops/state.ts";
import { memory } from "../../tensor/mod.ts";
import { outsideTidy } from "../../tensor/scope.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { flopsOf } from "../analysis/flops.ts";
import { type ProfileData, type ProfileEvent, Recording } from "./recording.ts";
import { Rehearsal } from "./rehearsal.ts";
import { StepReader } from "./step_stats.ts";

let watcher: Watcher | undefined;

/** Records until the function that it returns is called. Recordings may overlap. */
export function startRecording(): () => ProfileData {
  watcher ??= new Watcher();
  const current = watcher;
  const recording = new Recording(memory().bytes);
  current.recordings.add(recording);
  return () => {
    const data = recording.finish();
    if (current.recordings.delete(recording) && current.recordings.size === 0) {
      watcher = undefined;
      current.stop();
    }
    return data;
  };
}

class Watcher {
  readonly recordings = new Set<Recording>();
  readonly #execute = eagerExecutor.execute;
  readonly #readers = new WeakMap<Step, StepReader>();
  /** `null` for a program that is timed as a whole. */
  readonly #rehearsals = new Map<Program, Rehearsal | null>();
  #isMuted = false;

  constructor() {
    // The executor itself stays, as guards and `eagerly` know it by identity.
    eagerExecutor.execute = (call, inputs, name) => this.#runOp(call, inputs, name);
    callWatcher.execute = (program, inputs, xla) => this.#runProgram(program, inputs, xla);
    asyncCallWatcher.ended = (call) => this.#addWhole(call);
    runWatcher.amend = (step, options = {}) => (this.#isMuted ? options : this.#amend(step, options));
  }

  stop(): void {
    eagerExecutor.execute = this.#execute;
    callWatcher.execute = asyncCallWatcher.ended = runWatcher.amend = undefined;
    for (const rehearsal of this.#rehearsals.values()) rehearsal?.[Symbol.dispose]();
  }

  #runOp(call: Call, inputs: readonly Tensor[], name: string | undefined): Tensor[] {
    if (this.#isMuted) return this.#execute(call, inputs, name);
    const startMs = performance.now();
    const outputs = this.#execute(call, inputs, name);
    // Under asynchronous execution, asking for a shape is what waits for the op.
    const outputShapes = outputs.map(shapeOf);
    const ms = performance.now() - startMs;
    const op = call.def.name;
    const inputShapes = inputs.map(shapeOf);
    const node = name ?? `${op}(${inputShapes.map(showShape).join(", ")})`;
    const flops = flopsOf(op, call.attrs, inputShapes, outputShapes) ?? 0;
    this.#add([{ op, node, source: "eager", startMs, ms, bytes: bytesOf(outputs), flops }]);
    return outputs;
  }

  #runProgram(program: Program, inputs: readonly Tensor[], xla: boolean): Tensor[] {
    if (this.#isMuted || mode.executor !== eagerExecutor) return executeUnwatched(program, inputs, xla);
    // First, while the variables still have the values that the call starts from.
    const timed = xla ? undefined : this.#muted(() => this.#rehearse(program, inputs));
    if (timed) this.#add(timed.events, timed.peakBytes);
    const startMs = performance.now();
    const outputs = this.#muted(() => executeUnwatched(program, inputs, xla));
    if (!timed) this.#addWhole({ name: program.trace.name, xla, startMs, outputs });
    return outputs;
  }

  /** One entry, for a call whose nodes were not timed. */
  #addWhole({ name, xla, startMs, outputs }: EndedCall): void {
    const bytes = bytesOf(outputs);
    const op = xla ? "XlaFunction" : "CompiledFunction";
    this.#add([{ op, node: name, source: name, startMs, ms: performance.now() - startMs, bytes, flops: 0 }]);
  }

  #rehearse(program: Program, inputs: readonly Tensor[]): ReturnType<Rehearsal["run"]> | undefined {
    try {
      return eagerly(() => {
        if (!this.#rehearsals.has(program)) {
          // One that cannot be made is not tried again.
          this.#rehearsals.set(program, null);
          const rehearsal = Rehearsal.suits(program) ? outsideTidy(() => new Rehearsal(program)) : null;
          this.#rehearsals.set(program, rehearsal);
        }
        return this.#rehearsals.get(program)?.run(inputs);
      });
    } catch (error) {
      // If the fault is the function's, the real call reports it in its own words.
      if (error instanceof TensorFlowError) return undefined;
      throw error;
    }
  }

  #amend(step: Step, options: RunOptions): RunOptions {
    const reader = this.#readers.get(step) ?? new StepReader();
    this.#readers.set(step, reader);
    return {
      ...options,
      options: reader.runOptions(runOptionBytes(options)),
      onMetadata: (metadata) => {
        const { events, peakBytes } = reader.read(metadata, "session");
        this.#add(events, peakBytes);
        options.onMetadata?.(metadata);
      },
    };
  }

  #add(events: readonly ProfileEvent[], sessionBytes = 0): void {
    const bytes = memory().bytes + sessionBytes;
    for (const recording of this.recordings) recording.add(events, bytes);
  }

  #muted<T>(action: () => T): T {
    this.#isMuted = true;
    try {
      return action();
    } finally {
      this.#isMuted = false;
    }
  }
}

/** `null` for the result of an asynchronous op that failed, which throws again when its owner reads it. */
function shapeOf(tensor: Tensor): ReturnType<typeof partialShapeOf> {
  try {
    return partialShapeOf(tensor);
  } catch {
    return null;
  }
}

function bytesOf(tensors: readonly Tensor[]): number {
  const sizeOf = (tensor: Tensor) =>
    shapeOf(tensor)?.reduce((bytes, size) => bytes * size, DTYPES[tensor.dtype].size) ?? 0;
  return tensors.reduce((sum, tensor) => sum + sizeOf(tensor), 0);
}
