/** Watches eager ops, compiled calls and session runs. It observes only while something records. */

import { TensorFlowError } from "../../../ffi/error.ts";
import { DTYPES } from "../../../meta/dtypes.ts";
import { showShape } from "../../../meta/show.ts";
import type { ProgramCall, ProgramObserver } from "../../function/execute.ts";
import type { AsyncCallObserver, EndedCall } from "../../function/execute_async.ts";
import type { Program } from "../../function/program.ts";
import { type RunOptions, runOptionBytes } from "../../graph/session/options.ts";
import type { RunSpec } from "../../graph/session/run_spec.ts";
import type { SessionObserver } from "../../graph/session/runner.ts";
import { eagerExecutor } from "../../ops/eager_executor.ts";
import { observe } from "../../ops/observers.ts";
import type { Call } from "../../ops/plan.ts";
import { eagerly, mode } from "../../ops/state.ts";
import { memory } from "../../tensor/mod.ts";
import { outsideTidy } from "../../tensor/scope.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { flopsOf } from "../analysis/flops.ts";
import { NodeTimer } from "./node_timer.ts";
import { type ProfileData, type ProfileEvent, Recording } from "./recording.ts";
import { StepReader } from "./step_stats.ts";

let profiler: Profiler | undefined;

/** Records until the function that it returns is called. Recordings may overlap. */
export function startRecording(): () => ProfileData {
  profiler ??= new Profiler();
  const current = profiler;
  const recording = new Recording(memory().bytes);
  current.recordings.add(recording);
  return () => {
    const data = recording.finish();
    if (current.recordings.delete(recording) && current.recordings.size === 0) {
      profiler = undefined;
      current.stop();
    }
    return data;
  };
}

class Profiler implements ProgramObserver, AsyncCallObserver, SessionObserver {
  readonly recordings = new Set<Recording>();
  readonly #unobserve = observe(this);
  readonly #readers = new WeakMap<RunSpec, StepReader>();
  /** `null` for a program that is timed as a whole. */
  readonly #timers = new Map<Program, NodeTimer | null>();
  #isMuted = false;

  stop(): void {
    this.#unobserve();
    for (const timer of this.#timers.values()) timer?.[Symbol.dispose]();
  }

  aroundOp(
    { call, inputs, name }: { call: Call; inputs: readonly Tensor[]; name?: string },
    proceed: (call: Call) => Tensor[],
  ): Tensor[] {
    if (this.#isMuted) return proceed(call);
    const startMs = performance.now();
    const outputs = proceed(call);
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

  aroundProgram({ program, inputs, xla }: ProgramCall, proceed: () => Tensor[]): Tensor[] {
    if (this.#isMuted || mode.executor !== eagerExecutor) return proceed();
    // First, while the variables still have the values that the call starts from.
    const timed = xla ? undefined : this.#muted(() => this.#timeNodes(program, inputs));
    if (timed) this.#add(timed.events, timed.peakBytes);
    const startMs = performance.now();
    const outputs = this.#muted(proceed);
    if (!timed) this.#addWhole({ name: program.trace.name, xla, startMs, outputs });
    return outputs;
  }

  asyncCallEnded(call: EndedCall): void {
    this.#addWhole(call);
  }

  /** One entry, for a call whose nodes were not timed. */
  #addWhole({ name, xla, startMs, outputs }: EndedCall): void {
    const bytes = bytesOf(outputs);
    const op = xla ? "XlaFunction" : "CompiledFunction";
    this.#add([{ op, node: name, source: name, startMs, ms: performance.now() - startMs, bytes, flops: 0 }]);
  }

  #timeNodes(program: Program, inputs: readonly Tensor[]): ReturnType<NodeTimer["run"]> | undefined {
    try {
      return eagerly(() => {
        if (!this.#timers.has(program)) {
          // One that cannot be made is not tried again.
          this.#timers.set(program, null);
          const timer = NodeTimer.suits(program) ? outsideTidy(() => new NodeTimer(program)) : null;
          this.#timers.set(program, timer);
        }
        return this.#timers.get(program)?.run(inputs);
      });
    } catch (error) {
      // If the fault is the function's, the real call reports it in its own words.
      if (error instanceof TensorFlowError) return undefined;
      throw error;
    }
  }

  amendRun(spec: RunSpec, options: RunOptions = {}): RunOptions | undefined {
    if (this.#isMuted) return undefined;
    const reader = this.#readers.get(spec) ?? new StepReader();
    this.#readers.set(spec, reader);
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
