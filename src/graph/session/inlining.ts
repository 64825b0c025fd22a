/**
 * When a prepared run executes on the thread that calls it. TensorFlow would hand it to its inter-op
 * pool, which costs more than a small model does, and gains nothing once every core has a run.
 */

import process from "node:process";
import type { Pointer } from "../../../ffi/runtime/native.ts";
import { core } from "../../../ffi/symbols/core.ts";
import { WireReader, WireWriter } from "../../../meta/wire.ts";
import { GraphDef, NodeDef, RunMetadata, RunOptions } from "../fields.ts";

/** Runs before the graph is examined, so that a step that is seldom run does not pay for that. */
const WARM_RUNS = 8;
/** A run this short has too little work to spread over threads. */
const SHORT_MS = 0.25;
/**
 * Inline, a kernel that ends through a callback continues on the same stack, which a loop would overflow.
 * So these stay with the pool: loops, calls that may hide one (a function's own name has an underscore),
 * and ops that wait for others.
 */
const NEEDS_POOL =
  /While|NextIteration|^For$|If$|Case$|Call|^[^_].*_|^__|Iterator|Dataset|Batch(Function)?$|Queue|Recv|Collective|Barrier|Accumulator|Mutex|[sS]tage/;

let inlineOptions: Pointer | undefined;
let cores: number | undefined;

/** A `TF_Buffer` of RunOptions with `inter_op_thread_pool` -1, which is never deleted. */
export function inlineRunOptions(): Pointer {
  if (!inlineOptions) {
    const bytes = new WireWriter().int(RunOptions.inter_op_thread_pool, -1).finish();
    inlineOptions = core.TF_NewBufferFromString(bytes, bytes.length);
  }
  return inlineOptions;
}

/** RunOptions with `output_partition_graphs`. */
export function probeRunOptions(): Uint8Array {
  return new WireWriter().int(RunOptions.output_partition_graphs, 1).finish();
}

/** What one prepared run has learnt about itself. */
export class Inlining {
  /** How long its last synchronous run took. */
  lastMs = Infinity;
  #runs = 0;
  #safe = false;
  /** Async runs since every core had one. Runs often end together, and the first to follow them find none pending. */
  #sinceBusy = Infinity;

  /** Counts a run, and says whether it is the one that should report to `examine`. */
  wantsProbe(): boolean {
    return ++this.#runs === WARM_RUNS;
  }

  /** Reads the optimized graph out of a serialized RunMetadata. */
  examine(metadata: Uint8Array): void {
    const partitions = messagesAt(new WireReader(metadata), RunMetadata.partition_graphs);
    const ops = partitions.flatMap((graph) => messagesAt(graph, GraphDef.node)).map(opOf);
    this.#safe = partitions.length === 1 && !ops.some((op) => NEEDS_POOL.test(op));
  }

  suitsSync(): boolean {
    return this.#safe && this.lastMs < SHORT_MS;
  }

  suitsAsync(pending: number): boolean {
    cores ??= process.getBuiltinModule("node:os").availableParallelism();
    this.#sinceBusy = pending >= cores ? 0 : this.#sinceBusy + 1;
    return this.#safe && this.#sinceBusy <= cores;
  }
}

function messagesAt(reader: WireReader, field: number): WireReader[] {
  const found: WireReader[] = [];
  while (reader.next()) if (reader.field === field) found.push(reader.message());
  return found;
}

function opOf(node: WireReader): string {
  while (node.next()) if (node.field === NodeDef.op) return node.string();
  return "";
}
