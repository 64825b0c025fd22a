import { invalid } from "../../ffi/error.ts";
import type { Handle } from "../../ffi/handle.ts";
import { checkPartialShape } from "../../meta/attrs.ts";
import { decode, formatText } from "../../meta/protos/mod.ts";
import { show } from "../../meta/show.ts";
import { callSync, refuseStray } from "../base/options.ts";
import { inMode, mode } from "../ops/state.ts";
import { adopt } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { GraphBuilder } from "./builder.ts";
import { graphDifference } from "./compare.ts";
import { operationOf, outputOf } from "./endpoints.ts";
import { addGradients, type GraphGradientOptions } from "./gradients.ts";
import { type GraphSource, type GraphVersions, graphDefOf, versionsOf } from "./graph_def.ts";
import type { GraphFunction } from "./graph_function.ts";
import { GraphState } from "./graph_state.ts";
import { type ImportOptions, type ImportResult, importGraph } from "./import_graph.ts";
import { functionsOf } from "./imported_functions.ts";
import { STATE, stateOf } from "./internals.ts";
import type { Operation } from "./operation.ts";
import { collectNodes, type NodeLike } from "./scopes.ts";
import { type ToFunctionOptions, toFunction } from "./to_function.ts";

const INSPECT: unique symbol = Symbol.for("nodejs.util.inspect.custom");

/**
 * A dataflow graph, which a `Session` runs.
 *
 * @example
 * ```ts
 * using graph = new tf.Graph();
 * graph.build(() => tf.placeholder("float32", { name: "x" }).mul(2));
 * graph.operations().map((operation) => operation.type); // ["Placeholder", "Const", "Mul"]
 * ```
 */
export class Graph implements Disposable {
  readonly #state: GraphState = new GraphState(this);
  readonly #builder: GraphBuilder = new GraphBuilder(this.#state);

  /** An empty graph. `Graph.from` reads one. */
  constructor(...none: []) {
    if (none.length === 0) return;
    this.dispose();
    throw invalid("Cannot create a Graph: it takes no arguments. To read a GraphDef, call Graph.from");
  }

  /** Reads a GraphDef from bytes or a file. Binary and text are told apart by content. */
  static from(source: GraphSource, ...extra: []): Graph {
    refuseStray("import a graph", [source], extra);
    const graph = new Graph();
    try {
      graph.import(source);
      return graph;
    } catch (error) {
      graph.dispose();
      throw error;
    }
  }

  /** @internal */
  get [STATE](): GraphState {
    return this.#state;
  }

  /** The state, for as long as this Graph is not disposed. */
  get #live(): GraphState {
    return this.#state.handle.allocation && this.#state;
  }

  /** Runs `callback`, in which ops add nodes to this graph and give symbolic tensors. */
  build<T>(callback: () => T, ...extra: []): T {
    refuseStray("build a graph", [callback], extra);
    // A tape outside has no business with these nodes. One that was started inside this graph goes on.
    const recorders = this.#live && mode.executor === this.#builder ? mode.recorders : [];
    return inMode({ executor: this.#builder, recorders }, () => callSync("graph.build", callback));
  }

  /** Like `build`, but gives the nodes that were added: the way to hold on to an op with no output. */
  collect(callback: () => unknown, ...extra: []): Operation[] {
    refuseStray("collect nodes", [callback], extra);
    return this.build(() => collectNodes(callback));
  }

  /** Every node, in the order in which they were added. */
  operations(): Operation[] {
    return this.#live.operations();
  }

  /** The node with this name, or the one that gives this tensor. */
  operation(nameOrTensor: string | Tensor, ...extra: []): Operation {
    refuseStray("run Graph.operation", [nameOrTensor], extra);
    return operationOf(this.#live.graph, nameOrTensor);
  }

  /** The tensor with this name, such as "x:0". */
  tensor(name: string, ...extra: []): Tensor {
    refuseStray("run Graph.tensor", [name], extra);
    return outputOf(this.#live.graph, name).tensor();
  }

  /** Adds to what is known of a tensor's shape. `null` or -1 is an unknown size. */
  setShape(tensor: NodeLike, shape: readonly (number | null)[] | null, ...extra: []): void {
    refuseStray("set a shape", [tensor, shape], extra);
    const output = outputOf(this.#live.graph, tensor);
    output.refineShape(
      checkPartialShape(shape, (problem) => {
        throw invalid(`Cannot set the shape of ${output.name}: it ${problem}`);
      }),
    );
  }

  /** A tensor's value as an eager tensor, if it follows from constants and static shapes. */
  constantValue(tensor: NodeLike, ...extra: []): Tensor | undefined {
    refuseStray("run Graph.constantValue", [tensor], extra);
    const value = outputOf(this.#live.graph, tensor).constant();
    return value && adopt(value);
  }

  /** Adds the gradient of the sum of `ys` for each of `xs`, or gives `null` where there is none. */
  gradients(
    ys: NodeLike | readonly NodeLike[],
    xs: NodeLike | readonly NodeLike[],
    options?: GraphGradientOptions,
  ): (Tensor | null)[] {
    return addGradients(this.#live, { ys, xs }, options);
  }

  /** Copies a part of the graph into a function. */
  toFunction(name: string, options: ToFunctionOptions): GraphFunction {
    return toFunction(this.#live, name, options);
  }

  /** Copies of the functions in its library, in order of name. */
  functions(): GraphFunction[] {
    return functionsOf(this.#live);
  }

  /** Names the first difference in nodes or functions, or gives `undefined`. Their order does not count. */
  difference(other: Graph, ...extra: []): string | undefined {
    refuseStray("run Graph.difference", [other], extra);
    if (other instanceof Graph) return graphDifference(this.toBytes(), other.toBytes());
    throw invalid(`Cannot compare graphs: it takes a Graph, not ${show(other)}`);
  }

  /** Adds the nodes and functions of a GraphDef. If that fails, the graph is as it was. */
  import(source: GraphSource, options?: ImportOptions): ImportResult {
    return importGraph(this.#live, source, options);
  }

  /** The binary GraphDef. */
  toBytes(...extra: []): Uint8Array {
    refuseStray("serialize a graph", [], extra);
    return graphDefOf(this.#live);
  }

  /** The GraphDef as text, as a `.pbtxt` file holds it. */
  toText(...extra: []): string {
    refuseStray("serialize a graph", [], extra);
    return formatText("GraphDef", decode("GraphDef", this.toBytes()));
  }

  /** The GraphDef versions of what wrote it and what may read it. */
  get versions(): GraphVersions {
    return versionsOf(this.#live);
  }

  /** A session on the graph keeps it alive until that is disposed too. */
  dispose(): void {
    this.#state.handle.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** Such as `Graph(2 nodes: x, Neg)`. */
  toString(): string {
    if (this.#state.handle.disposed) return "Graph(disposed)";
    const all = this.operations();
    const names =
      all
        .slice(0, 8)
        .map(({ name }) => name)
        .join(", ") + (all.length > 8 ? ", ..." : "");
    return `Graph(${all.length} ${all.length === 1 ? "node" : "nodes"}${names && `: ${names}`})`;
  }

  [INSPECT](): string {
    return this.toString();
  }
}

export { stateOf };

/** The Graph's own reference, for a child to name as its parent. */
export function graphHandle(graph: Graph): Handle {
  return stateOf(graph).handle;
}
