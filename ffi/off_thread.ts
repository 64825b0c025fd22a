/**
 * Calls to libtensorflow that do not block the JS thread.
 *
 * Calls start in order, on a few lanes. One call may be waiting for a later one, as a dequeue waits for
 * an enqueue, so while calls are queued and none ends, lanes are added.
 */
import process from "node:process";
import type { Arguments, JsTypes } from "./declare.ts";
import { TensorFlowError } from "./error.ts";
import { guardExit } from "./exit.ts";
import { hasSymbol, libraryPath } from "./library.ts";
import { Loan } from "./memory.ts";
import { type CType, type ForeignSymbol, type Lane, native } from "./runtime/native.ts";

/** Calls that may run at once. Deno has 32 threads for them, which it needs for files too. */
export const MOST_LANES = 24;
const STALL_MS = 20;

/** JS memory cannot be lent to another thread: pass native memory, or the address of a `Slots`, which is copied. */
type Portable = Exclude<CType, "buffer">;

/** A call that is queued or running. Whatever its arguments point to must live until `result` settles. */
export interface OffThreadCall<T> {
  readonly result: Promise<T>;
  readonly started: boolean;
  /**
   * Says that nobody wants the result. A queued call is dropped, and rejects as `CANCELLED`. A running
   * one cannot be stopped, and settles when it ends.
   */
  abandon(): void;
}

const queue = new Set<Job>();
/** One iterator for good, as a new one would step over every deleted entry. */
const oldest = queue.values();
const idle: Lane[] = [];
let lanes = 0;
let opening = 0;
let eagerLanes: number | undefined;
let stallTimer: ReturnType<typeof setTimeout> | undefined;
let progressed = false;

class Job implements OffThreadCall<unknown> {
  readonly #outcome = Promise.withResolvers<unknown>();
  readonly result: Promise<unknown> = this.#outcome.promise;
  readonly #symbol: ForeignSymbol;
  readonly #args: () => readonly unknown[];
  #lane: Lane | undefined;
  started = false;

  constructor(symbol: ForeignSymbol, args: () => readonly unknown[]) {
    this.#symbol = symbol;
    this.#args = args;
  }

  start(lane: Lane): void {
    this.started = true;
    const loan = new Loan();
    try {
      lane.call(this.#symbol, loan.take(this.#args)).then(
        (value) => {
          loan.repay();
          this.#lane = undefined;
          vacate(lane);
          this.#outcome.resolve(this.#symbol.result === "size" ? Number(value) : value);
        },
        (cause) => {
          loan.repay();
          this.#lane = undefined;
          lanes--;
          this.fail(cause);
          grow();
        },
      );
      this.#lane = lane;
    } catch (error) {
      loan.repay();
      this.#outcome.reject(error);
      queueMicrotask(() => vacate(lane));
    }
  }

  fail(cause: Error): void {
    const message = `Cannot call ${this.#symbol.name} off the JS thread: ${cause.message}`;
    this.#outcome.reject(new TensorFlowError("INTERNAL", message, { cause }));
  }

  abandon(): void {
    this.#lane?.unref();
    if (!queue.delete(this)) return;
    this.#outcome.reject(
      new TensorFlowError("CANCELLED", `Cannot call ${this.#symbol.name}: it was abandoned`),
    );
  }
}

/** Gives a free lane the oldest queued call. */
function vacate(lane: Lane): void {
  progressed = true;
  if (queue.size === 0) return void idle.push(lane);
  const job = oldest.next().value!;
  queue.delete(job);
  job.start(lane);
}

function grow(): void {
  // More than the cores, so that they stay busy while the JS thread hands out the next call.
  eagerLanes ??= Math.min(2 + process.getBuiltinModule("node:os").availableParallelism(), MOST_LANES);
  if (queue.size > opening && lanes < eagerLanes) open();
  if (queue.size === 0 || stallTimer !== undefined || lanes >= MOST_LANES) return;
  progressed = false;
  stallTimer = setTimeout(() => {
    stallTimer = undefined;
    if (!progressed && opening === 0 && queue.size > 0 && lanes < MOST_LANES) open();
    grow();
  }, STALL_MS);
}

async function open(): Promise<void> {
  if (lanes === 0) guardExit(() => lanes > idle.length);
  lanes++;
  opening++;
  try {
    const lane = native.openLane();
    if (lane.ready) await lane.ready;
    vacate(lane);
  } catch (cause) {
    if (--lanes > 0) return;
    for (const job of queue) job.fail(cause as Error);
    queue.clear();
  } finally {
    opening--;
  }
}

/**
 * Declares a function of libtensorflow for calling off the JS thread. A call takes a function that gives
 * the arguments, which runs when the call leaves the queue. Give each call a `TF_Status` of its own.
 */
export function offThread<const P extends readonly Portable[], R extends Portable>(
  name: string,
  [parameters, result]: readonly [P, R],
): (args: () => Readonly<Arguments<P>>) => OffThreadCall<JsTypes[R]> {
  let symbol: ForeignSymbol | undefined;
  return (args) => {
    if (!symbol && !hasSymbol(name))
      throw new TensorFlowError("UNIMPLEMENTED", `Cannot call ${name}: ${libraryPath()} does not export it`);
    symbol ??= { library: libraryPath(), name, parameters, result };
    const job = new Job(symbol, args as () => readonly unknown[]);
    const lane = idle.pop();
    if (lane) job.start(lane);
    else {
      queue.add(job);
      grow();
    }
    return job as OffThreadCall<unknown> as OffThreadCall<JsTypes[R]>;
  };
}
