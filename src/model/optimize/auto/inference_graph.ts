/** From what a signature computes to a graph that computes the same from constants, with fewer ops. */
import type { TensorData } from "../../../../meta/op_def.ts";
import type { GraphDef, NodeDef } from "../../../../meta/protos/mod.ts";
import { constNode, withNodes } from "../../../graphdef/edit.ts";
import { inlineCalls } from "../../../graphdef/inline.ts";
import { type Library, libraryOf } from "../../../graphdef/nodes.ts";
import { needed } from "../../../graphdef/order.ts";
import { constantResults } from "../../../graphdef/passes/constant_results.ts";
import { foldBatchNorms } from "../../../graphdef/passes/fold_batch_norms.ts";
import { foldPads } from "../../../graphdef/passes/fold_pads.ts";
import { simplify } from "../../../graphdef/passes/simplify.ts";
import { repair } from "../../graph/repairs.ts";
import { VARIABLE_OP } from "../../graph_outline.ts";
import type { Callable, Computation } from "../../run/runner.ts";
import { fetchData } from "../../run/session_calls.ts";
import type { NamedTensor } from "../../signature.ts";
import { withPorts } from "../ports.ts";
import { type Freezing, readAsValues } from "../variables.ts";
import { canCopy, isWorthCopying } from "./criteria.ts";
import { sessionOn } from "./session.ts";
import { inferShapes, withShapesNoted } from "./shapes.ts";
import { offload, type Steps } from "./task.ts";

const ATTEMPT = "optimize the model";
const NO_REWRITES = {
  graph_options: { optimizer_options: { opt_level: -1 }, rewrite_options: { disable_meta_optimizer: true } },
};

export function* inferenceGraph(
  callable: Callable,
  { readsOffThread }: { readsOffThread: boolean },
): Steps<Omit<Computation, "read"> | undefined> {
  const { graph, signature, read } = callable.computation();
  yield;
  const library = libraryOf(graph.library?.function);
  const inputs = signature.inputs.map((port) => ({ ...port, optional: false }));
  const { nodes, names, originalName } = withPorts(graph.node, { ...signature, inputs });
  if (signature.outputs.length === 0 || !canCopy(nodes, library)) return undefined;
  const roots = [...names.inputs, ...names.outputs];
  const graphOf = (nodes: NodeDef[]) => withNodes(graph, needed(nodes, roots), [...library.values()]);
  const inlined = needed(inlineCalls(nodes, library, ATTEMPT), roots);
  yield;

  const variables = nodes.filter(({ op }) => VARIABLE_OP.test(op));
  const { now, later } = read(variables.map(({ name }) => originalName(name)));
  const values = yield* offload(readsOffThread ? { now, later } : { now });
  yield;
  const frozen = simplify(withValues(inlined, { variables, values, library }), roots);
  yield;
  const plain = graphOf(yield* withConstantsComputed(graphOf(frozen), roots));
  yield;
  const scaled = foldBatchNorms(plain, { keep: roots });
  yield;
  const shapes = inferShapes(scaled);
  const folded = graphOf(withShapesNoted(foldPads(scaled.node, shapes), shapes));
  const gains = { froze: variables.length > 0, folded: folded.node.length < plain.node.length };
  if (!isWorthCopying(folded.node, gains)) return undefined;
  repair(folded);
  yield;

  const at = (nodes: string[]) => (port: NamedTensor, i: number) => ({ ...port, tensor: nodes[i]! });
  const ports = { inputs: inputs.map(at(names.inputs)), outputs: signature.outputs.map(at(names.outputs)) };
  return { graph: folded, signature: { name: signature.name, ...ports, targets: [] } };
}

/** Throws if a node writes to one of the variables. */
function withValues(
  nodes: readonly NodeDef[],
  { variables, values, library }: { variables: NodeDef[]; values: TensorData[]; library: Library },
): NodeDef[] {
  const frozen = new Map(
    variables.map(({ name, op }, i) => [name, { name, value: values[i]!, isRef: op !== "VarHandleOp" }]),
  );
  const freezing: Freezing = {
    attempt: ATTEMPT,
    library,
    withoutState: (body, args) => readAsValues(body, args, freezing),
  };
  return readAsValues(nodes, frozen, freezing).map((node) =>
    frozen.has(node.name) ? constNode(node.name, frozen.get(node.name)!.value) : node,
  );
}

/** Keras writes a batch norm as arithmetic on its statistics, which must be done before it can be folded. */
function* withConstantsComputed(graph: GraphDef, keep: readonly string[]): Steps<NodeDef[]> {
  const wanted = constantResults(graph.node, keep);
  if (wanted.length === 0) return graph.node;
  using session = yield* sessionOn(withNodes(graph, needed(graph.node, wanted)), { config: NO_REWRITES });
  const values = yield* offload(fetchData(session, wanted));
  const constants = new Map(wanted.map((name, i) => [name, constNode(name, values[i]!)]));
  return graph.node.map((node) => constants.get(node.name) ?? node);
}
