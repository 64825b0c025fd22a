/**
 * Runs a program as one op.
 *
 * TensorFlow hands a function to its thread pool and waits, which costs as much as twenty small ops. It
 * skips that only for the functions in which it wraps single ops, when the context is told to run ops as
 * functions. So a small program is called through a `StatefulPartitionedCall` with that switch on.
 */

import { cannot, TensorFlowError } from "../../ffi/error.ts";
import { opDef } from "../../meta/registry.ts";
import { currentDevice, isSoftPlacement } from "../context/devices.ts";
import { perform } from "../ops/dispatch.ts";
import { eagerExecutor } from "../ops/eager_executor.ts";
import { removeWrapper, wrapOps } from "../ops/kernel_cache.ts";
import { type Observer, observed, observers } from "../ops/observers.ts";
import type { Call } from "../ops/plan.ts";
import { soleDevice } from "../ops/prepared_op.ts";
import { settle } from "../ops/settle.ts";
import { mode } from "../ops/state.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { callAttrs } from "./call_attrs.ts";
import type { Program } from "./program.ts";
import { describe } from "./value_type.ts";

/** Past this many elements in all, running ops side by side may gain more than the hand-over costs. */
const SMALL_WORK = 2_000_000;
const ASSUMED_SIZE = 64;
/** Past this many ops the hand-over is 2% of a call, while the wrapper can double the time to prepare it. */
const FEW_OPS = 1000;

export interface ProgramCall {
  readonly program: Program;
  readonly inputs: readonly Tensor[];
  readonly xla: boolean;
}

export interface ProgramObserver extends Observer {
  /** Stands in for each call of a program, which it makes with `proceed`. */
  aroundProgram?(call: ProgramCall, proceed: () => Tensor[]): Tensor[];
  /** Has even a small program called by its own name, and not inside a wrapper function. */
  readonly needsDirectCalls?: boolean;
}

export function execute(program: Program, inputs: readonly Tensor[], xla: boolean): Tensor[] {
  if (observers.length === 0) return run(program, inputs, xla, true);
  const mayWrap = !observers.some((observer: ProgramObserver) => observer.needsDirectCalls);
  return observed<ProgramObserver, void, Tensor[]>(
    () => run(program, inputs, xla, mayWrap),
    (observer, _, proceed) => observer.aroundProgram?.({ program, inputs, xla }, proceed),
  )();
}

function run(program: Program, inputs: readonly Tensor[], xla: boolean, mayWrap: boolean): Tensor[] {
  const canInline =
    mayWrap && !xla && mode.executor === eagerExecutor && !currentDevice() && soleDevice() !== undefined;
  const inline = canInline
    ? program.derived(isSoftPlacement() ? "soft inline" : "inline", () => new InlineCall(program, inputs))
    : undefined;
  try {
    const outputs =
      inline?.run(inputs) ?? program.function(xla ? "xla" : "plain").call(inputs, callAttrs(program, xla));
    const { resultTypes } = program;
    outputs[resultTypes.length]?.dispose();
    return resultTypes.map((type, i) => describe(outputs[i]!, type));
  } catch (error) {
    throw inProgram(error, program);
  }
}

/** Puts the JS function's name in the place of the op that ran it. */
export function inProgram(error: unknown, { trace }: Program): unknown {
  if (!(error instanceof TensorFlowError)) return error;
  return cannot(`run ${trace.name}`, error.reason, {
    code: error.code,
    op: /\[\[node (?:\S*\/)?([A-Za-z0-9]+)/.exec(error.reason)?.[1] ?? error.op,
  });
}

function isSmall({ trace }: Program): boolean {
  const { entries, effects, state } = trace;
  // A branch or a loop would hand over each of its own calls. A seeded stream restarts when its kernel is dropped.
  if (state.functions.size > 0 || effects.hasCollective || effects.isSeeded) return false;
  if (entries.length > FEW_OPS) return false;
  let work = 0;
  for (const endpoint of entries.flatMap((entry) => entry.endpoints)) {
    work += (endpoint.shape() ?? [-1, -1]).reduce(
      (count, size) => count * (size < 0 ? ASSUMED_SIZE : size),
      1,
    );
  }
  return work <= SMALL_WORK;
}

class InlineCall implements Disposable {
  readonly #call: Call | undefined;

  constructor(program: Program, inputs: readonly Tensor[]) {
    if (!isSmall(program)) return;
    const f = program.function("wrapped");
    const Tout = f.signature.outputs.map(({ dtype }) => dtype);
    this.#call = settle(opDef("StatefulPartitionedCall"), inputs, [inputs.length], {
      f,
      Tout,
      ...callAttrs(program, false),
    });
  }

  /** `undefined` for a program that is better off in the thread pool. */
  run(inputs: readonly Tensor[]): Tensor[] | undefined {
    if (!this.#call) return undefined;
    wrapOps(true);
    try {
      return perform(this.#call, inputs);
    } finally {
      wrapOps(false);
    }
  }

  /** The context keeps the kernel under the name of its wrapper. Others that share the wrapper are rebuilt. */
  [Symbol.dispose](): void {
    if (!this.#call?.prepared) return;
    this.#call.prepared[Symbol.dispose]();
    removeWrapper(this.#call);
  }
}
