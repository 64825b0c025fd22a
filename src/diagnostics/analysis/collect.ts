/**
 * Collects the graphs of the functions that run eagerly.
 *
 * TensorFlow gives a function's graphs only as it instantiates the function, which it does once for each set of
 * attrs. So within a collection, a call gets one more attr.
 */

import { fillBuffer } from "../../../ffi/buffer.ts";
import { TensorFlowError } from "../../../ffi/error.ts";
import { cString } from "../../../ffi/memory.ts";
import { checked } from "../../../ffi/status.ts";
import { collection } from "../../../ffi/symbols/graph_collection.ts";
import type { FunctionRef } from "../../../meta/op_def.ts";
import { decode } from "../../../meta/protos/mod.ts";
import { callSync, refuseStray } from "../../base/options.ts";
import { context } from "../../context/context.ts";
import type { ProgramObserver } from "../../function/execute.ts";
import { currentBuilder } from "../../graph/builder.ts";
import { calleesOf } from "../../graphdef/nodes.ts";
import { viewOf } from "../../model/message_view.ts";
import { observe } from "../../ops/observers.ts";
import type { Call } from "../../ops/plan.ts";
import type { Tensor } from "../../tensor/tensor.ts";

/** The graphs of one function, as binary GraphDefs. */
export interface FunctionGraphs {
  readonly name: string;
  /** As it was traced. */
  readonly before: Uint8Array;
  /** As Grappler left it. */
  readonly after: Uint8Array;
  /** What each device ran. */
  readonly partitions: Uint8Array[];
}

/** What `collectGraphs` gives. */
export interface CollectedGraphs<T> {
  /** What the callback returned. */
  readonly result: T;
  /** One for each function, in the order of their first calls. */
  readonly graphs: FunctionGraphs[];
  /** The functions that ran and gave no graphs: XLA's, and those called before that hold a seeded stream. */
  readonly missed: string[];
}

const ATTEMPT = "collect graphs";

let collections = 0;
let isCollecting = false;

/**
 * Runs `callback`, and gives the graphs of the functions that it called, before and after optimisation.
 *
 * @example
 * ```ts
 * const twice = tf.compile((x: tf.Tensor) => x.neg().neg());
 * const { graphs } = tf.collectGraphs(() => twice(tf.tensor([1, 2])));
 * tf.Graph.from(graphs[0]!.after).operations();
 * ```
 */
export function collectGraphs<T>(callback: () => T, ...extra: []): CollectedGraphs<T> {
  refuseStray("run tf.collectGraphs", [callback], extra);
  if (isCollecting || currentBuilder()) {
    throw new TensorFlowError(
      "FAILED_PRECONDITION",
      `Cannot ${ATTEMPT}: ${isCollecting ? "a collection is in progress" : "a graph is being built"}. Call it from outside that`,
    );
  }
  using collector = new Collector();
  const result = callSync("tf.collectGraphs", callback);
  const { graphs, called } = collector;
  const found = new Set(graphs.map(({ name }) => name));
  return { result, graphs, missed: [...called].filter((name) => !found.has(name)) };
}

class Collector implements ProgramObserver, Disposable {
  readonly graphs: FunctionGraphs[] = [];
  readonly called = new Set<string>();
  readonly needsDirectCalls = true;
  readonly #unobserve: () => void;
  readonly #marker = { _collection: ++collections };
  readonly #standIns = new Map<Call, Call>();

  constructor() {
    collection.TFE_ContextEnableGraphCollection(context());
    isCollecting = true;
    this.#unobserve = observe(this);
  }

  aroundOp({ call }: { call: Call }, proceed: (call: Call) => Tensor[]): Tensor[] {
    const callee = call.def.name.endsWith("PartitionedCall")
      ? (call.attrs.f as FunctionRef).name
      : call.def.name;
    if (!isFunction(callee)) return proceed(call);
    if (!this.#standIns.has(call)) this.#standIns.set(call, holdsState(callee) ? call : this.#marked(call));
    const outputs = proceed(this.#standIns.get(call)!);
    this.called.add(callee);
    for (const graphs of takeGraphs()) this.graphs.push({ name: callee, ...graphs });
    return outputs;
  }

  #marked(call: Call): Call {
    const [attrs, explicit] = [
      { ...call.attrs, ...this.#marker },
      { ...call.explicit, ...this.#marker },
    ];
    return { ...call, attrs, explicit, prepared: undefined };
  }

  [Symbol.dispose](): void {
    isCollecting = false;
    this.#unobserve();
    collection.TFE_ContextDisableGraphCollection(context());
    takeGraphs();
    for (const [call, standIn] of this.#standIns) if (standIn !== call) standIn.prepared?.[Symbol.dispose]();
  }
}

const isFunction = (name: string): boolean =>
  collection.TFE_ContextHasFunction(context(), cString(name)) !== 0;

/** Whether a kernel of the function owns a seeded stream or a resource, which a new instance would start afresh. */
function holdsState(root: string): boolean {
  const names = new Set([root]);
  for (const name of names) {
    if (!isFunction(name)) continue;
    const bytes = fillBuffer((buffer) =>
      checked(ATTEMPT, (status) =>
        collection.TFE_ContextGetFunctionDef(context(), cString(name), buffer, status),
      ),
    );
    for (const node of decode("FunctionDef", bytes).node_def) {
      const { seed, seed2, shared_name } = node.attr;
      if (Number(seed?.i ?? 0) || Number(seed2?.i ?? 0) || shared_name) return true;
      for (const callee of calleesOf(node)) names.add(callee);
    }
  }
  return false;
}

function takeGraphs(): Omit<FunctionGraphs, "name">[] {
  const metadata = fillBuffer((buffer) =>
    checked(ATTEMPT, (status) => collection.TFE_ContextExportRunMetadata(context(), buffer, status)),
  );
  return viewOf("RunMetadata", metadata)
    .messages("function_graphs")
    .map((graphs) => ({
      before: graphs.last("pre_optimization_graph"),
      after: graphs.last("post_optimization_graph"),
      partitions: [...graphs.all("partition_graphs")],
    }))
    .filter(({ before }) => before.length > 0);
}
