/** A graph's shapes, cost and memory, without running it. */
import { restate, TensorFlowError } from "../../../ffi/error.ts";
import { DTYPES } from "../../../meta/dtypes.ts";
import { checkOptions } from "../../base/options.ts";
import { Graph } from "../../graph/graph.ts";
import { inputEndpoints, nodeOf } from "../../graph/internals.ts";
import type { Endpoint } from "../../graph/node_output.ts";
import type { Operation } from "../../graph/operation.ts";
import { type Flat, flatten } from "./flatten.ts";
import { flopsOf, hasFlopsRule } from "./flops.ts";
import { ALIAS, peakMemory, WEIGHT } from "./memory.ts";
import { repeatedSubgraphs } from "./repeats.ts";
import { type AnalyzedNode, type AnalyzedTensor, formatAnalysis, type GraphAnalysis } from "./report.ts";
import { type Analyzable, type AnalyzeOptions, ATTEMPT, type Subject, subjectOf } from "./subject.ts";

/** Ops that touch no element of their inputs. */
const NO_TRAFFIC = /^(Placeholder|Shape|ShapeN|Size|Rank|NoOp|IdentityN|Merge)$/;
/** Ops that read only as much as they write. */
const SELECTS = /^((Resource)?Gather(V2|Nd)?|(Strided)?Slice)$/;

/**
 * Infers a graph's shapes, and estimates its FLOPs, traffic and peak memory, without running it. It sees inside
 * function calls. `String(analysis)` is a summary.
 *
 * @example
 * ```ts
 * using graph = new tf.Graph();
 * graph.build(() => tf.ops.Relu(tf.placeholder("float32", { name: "x", shape: [null, 8] })));
 * tf.analyzeGraph(graph, { inputs: { x: [4, 8] } }).flops; // 32
 * ```
 */
export function analyzeGraph(source: Analyzable, options: AnalyzeOptions = {}): GraphAnalysis {
  checkOptions(ATTEMPT, options, ["inputs", "outputs", "signature", "tags"]);
  const subject = subjectOf(source, options);
  using graph = new Graph();
  const flat = importFlat(subject, graph);
  const tensors = new Map<string, AnalyzedTensor>();
  const describe = (endpoint: Endpoint): AnalyzedTensor => {
    if (!tensors.has(endpoint.name)) tensors.set(endpoint.name, tensorOf(endpoint));
    return tensors.get(endpoint.name)!;
  };
  const nodes = graph.operations().map((operation) => measure(operation, describe));
  const analysis: GraphAnalysis = {
    nodes,
    outputs: Object.fromEntries(subject.outputs.map(({ name }, i) => [name, tensors.get(flat.outputs[i]!)!])),
    flops: nodes.reduce((sum, { flops }) => sum + (flops ?? 0), 0),
    bytesMoved: nodes.reduce((sum, { bytesMoved }) => sum + (bytesMoved ?? 0), 0),
    ...peakMemory(nodes, flat.outputs),
    repeated: repeatedSubgraphs(nodes),
    unestimated: nodes.flatMap((node) => {
      const reason = doubtAbout(node, flat);
      return reason ? { node: node.name, op: node.op, reason } : [];
    }),
  };
  return Object.defineProperty(analysis, "toString", { value: () => formatAnalysis(analysis) });
}

/** A branch that is not taken, or a loop that never steps, may not fit the shapes. Then they all stay closed. */
function importFlat(subject: Subject, graph: Graph, openBodies = true): Flat {
  const flat = flatten(subject, { openBodies });
  try {
    graph.import(flat.bytes);
    return flat;
  } catch (cause) {
    if (!(cause instanceof TensorFlowError)) throw cause;
    if (flat.opened.size > 0) return importFlat(subject, graph, false);
    throw restate(cause, ATTEMPT);
  }
}

/** A variable's handle stands for the bytes of its value. */
function tensorOf(endpoint: Endpoint): AnalyzedTensor {
  const own = { dtype: endpoint.dtype, shape: endpoint.shape() };
  const { dtype, shape } = (own.dtype === "resource" && endpoint.contents) || own;
  const isSized = shape?.every((size) => size >= 0) && DTYPES[dtype].size > 0;
  return {
    dtype: own.dtype,
    shape: own.shape?.map((size) => (size < 0 ? null : size)) ?? null,
    bytes: isSized ? shape!.reduce((a, b) => a * b, DTYPES[dtype].size) : null,
  };
}

function measure(operation: Operation, describe: (endpoint: Endpoint) => AnalyzedTensor): AnalyzedNode {
  const { name, type: op } = operation;
  const sources = inputEndpoints(operation);
  const [inputs, outputs] = [sources.map(describe), nodeOf(operation).endpoints.map(describe)];
  const isFree = WEIGHT.test(op) || ALIAS.test(op) || NO_TRAFFIC.test(op);
  const touched = isFree ? [] : [...(SELECTS.test(op) ? outputs : inputs), ...outputs];
  const shapes = (tensors: AnalyzedTensor[]) => tensors.map(({ shape }) => shape);
  const attrs = isFree || !hasFlopsRule(op) ? {} : operation.attrs;
  return {
    name,
    op,
    inputs: sources.map((source) => source.name),
    outputs,
    flops: isFree ? 0 : (flopsOf(op, attrs, shapes(inputs), shapes(outputs)) ?? null),
    bytesMoved: touched.some(({ bytes }) => bytes === null)
      ? null
      : touched.reduce((sum, { bytes }) => sum + bytes!, 0),
  };
}

function doubtAbout(
  { name, op, flops, bytesMoved, outputs }: AnalyzedNode,
  { opened }: Flat,
): string | undefined {
  if (op === "LoopCond" || (opened.has(name) && op.endsWith("While")))
    return "its body is counted once, not for each step";
  if (opened.has(name)) return "every branch is counted, though only one runs";
  if (flops === null && !hasFlopsRule(op)) return "there is no cost rule for this op";
  if (outputs.some(({ dtype }) => dtype === "string" || dtype === "variant"))
    return "its size depends on its values";
  if (flops === null || bytesMoved === null || outputs.some(({ bytes }) => bytes === null))
    return "a size is unknown";
  return undefined;
}
