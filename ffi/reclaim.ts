/**
 * Frees what the program drops without disposing.
 *
 * The engines cannot see native memory, and run no finalizer in a synchronous loop. So native bytes are
 * counted here, and when they pass a budget a sweep forces a collection and frees what died.
 *
 * A new handle is only put in an array, which is all that a program that disposes pays. It gets a
 * `WeakRef` and a finalizer if it is still there at the next sweep, or soon after the current job.
 */
import process from "node:process";
import type { Allocation, Handle } from "./handle.ts";
import { native } from "./runtime/native.ts";
import { libc } from "./symbols/libc.ts";

/** The weak record of a handle that has outlived its job or a sweep. */
export interface Watch {
  readonly handle: WeakRef<Handle>;
  readonly allocation: Allocation;
}

/** The least growth between two sweeps. */
const HEADROOM = 128 * 2 ** 20;
/** What a handle is charged beside its data, so that many small ones bring a sweep too. */
const HANDLE_BYTES = 1024;
/** A sweep that starts with this much gives the warning, if the engine collects nothing. */
const WARNING_BYTES = 2 * HEADROOM;

/** The microtasks in which an async call's result can reach its caller, who may dispose it at once. */
const GRACE_TURNS = 8;

const young: Handle[] = [];
const watched = new Set<Watch>();
const finalizer = new FinalizationRegistry<Watch>(reclaim);

let held = 0;
let budget = HEADROOM;
/** The process's memory that is not counted here, as of the last trim. */
let overhead = 0;
let agingQueued = false;
let warned = false;

/** Counts native bytes taken, or given back if negative. */
export function charge(bytes: number): void {
  held += bytes;
}

export function track(handle: Handle): void {
  handle.place = young.push(handle) - 1;
  held += HANDLE_BYTES;
  if (!agingQueued) void ageSoon();
}

async function ageSoon(): Promise<void> {
  agingQueued = true;
  for (let turn = 0; turn < GRACE_TURNS && young.length > 0; turn++) await undefined;
  agingQueued = false;
  age();
}

export function untrack(handle: Handle): void {
  const { place } = handle;
  held -= HANDLE_BYTES;
  if (typeof place === "number") {
    const last = young.pop()!;
    if (last === handle) return;
    young[place] = last;
    last.place = place;
  } else {
    watched.delete(place);
    finalizer.unregister(place);
  }
}

/** Sweeps if the budget is spent. Call it only where no raw pointer has outlived its handle. */
export function relieve(): void {
  if (held > budget) sweep();
  else if (2 * held + HEADROOM < budget) budget = nextBudget();
}

/** In proportion to what is alive, so that sweeps cost a constant share of the work. */
function nextBudget(): number {
  return held + Math.max(HEADROOM, held / 2);
}

function age(): void {
  for (const handle of young) {
    const watch = { handle: new WeakRef(handle), allocation: handle.allocation };
    handle.place = watch;
    watched.add(watch);
    finalizer.register(handle, watch, watch);
  }
  young.length = 0;
}

function reclaim(watch: Watch): void {
  if (!watched.delete(watch)) return;
  finalizer.unregister(watch);
  held -= HANDLE_BYTES;
  watch.allocation.release();
}

/** Frees every handle that the program can no longer reach. */
export function sweep(): void {
  age();
  // Several, as a conservative collector may keep any one of them.
  const canaries = Array.from({ length: 8 }, () => new WeakRef({}));
  try {
    native.releaseWeakTargets();
    native.collect();
  } catch {
    // The canaries report it.
  }
  for (const watch of watched) if (!watch.handle.deref()) reclaim(watch);
  if (held > WARNING_BYTES && canaries.every((canary) => canary.deref())) warnOnce();
  budget = nextBudget();
  trimIfFragmented();
}

/**
 * glibc cannot reuse an aligned block for one of the same size while a small neighbour lives, as Node's record
 * of a view does until the event loop turns. Trimming after every sweep would fault in each reused page again.
 */
function trimIfFragmented(): void {
  try {
    if (process.memoryUsage.rss() < overhead + budget + HEADROOM) return;
    trimHeap();
    overhead = process.memoryUsage.rss() - held;
  } catch {
    // Node reads the size from a file, and the process may have no descriptor left.
  }
}

/** Gives the system back what a burst of work has freed, which glibc would keep in each thread's arena. */
export function trimHeap(): void {
  if (process.platform === "linux") libc.malloc_trim(0);
}

function warnOnce(): void {
  if (warned) return;
  warned = true;
  // Not emitWarning, which waits for the end of a loop that may never end.
  process.stderr.write(
    `tensorflow-ffi: tensors hold ${Math.round(held / 2 ** 20)} MB, and this runtime did not collect the ` +
      "unreachable ones. Free them with tf.tidy(() => ...) or `using`.\n",
  );
}
