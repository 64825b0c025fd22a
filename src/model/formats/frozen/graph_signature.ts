/** A signature for a graph that has none: its likely inputs and outputs, or those that the caller names. */
import { invalid } from "../../../../ffi/error.ts";
import { show } from "../../../../meta/show.ts";
import type { Graph } from "../../../graph/graph.ts";
import { producerOf, withIndex } from "../../../graphdef/tensor_names.ts";
import { partialShapeOf } from "../../../tensor/tensor.ts";
import { dependenciesIn, type GraphOutline, type NodeOutline } from "../../graph_outline.ts";
import { DEFAULT_SIGNATURE, type ModelSignature, type NamedTensor } from "../../signature.ts";

/** Tensors such as "x" or "top_k:1": a list, or an object that gives each a name of your own. */
export type TensorNames = readonly string[] | Readonly<Record<string, string>>;

const PLACEHOLDER = /^Placeholder(V2|WithDefault)?$/;
/** Ops that are left with no consumer for another reason than being a result. */
const NOT_A_RESULT =
  /^(NoOp|Assert|Const|Placeholder.*|Assign.*|InitializeTable.*|LookupTableImport.*|Var(iable|iableV2|HandleOp|IsInitializedOp)|Switch|Exit|.*Summary)$/;
const SAVER_SCOPE = /^save(_\d+)?\//;

/** The nodes that nothing else uses. */
function likelyOutputs({ nodes }: GraphOutline): NodeOutline[] {
  const used = new Set(nodes.flatMap((node) => node.inputs().map(producerOf)));
  const unused = nodes.filter(({ name }) => !used.has(name));
  const results = unused.filter(({ name, op }) => !NOT_A_RESULT.test(op) && !SAVER_SCOPE.test(name));
  return results.length > 0 ? results : unused;
}

/** The placeholders that some tensors depend on, in the graph's order. */
function likelyInputs(outline: GraphOutline, tensors: readonly string[]): NodeOutline[] {
  const needed = dependenciesIn(outline)(tensors);
  return outline.nodes.filter((node) => needed.has(node) && PLACEHOLDER.test(node.op));
}

/** The tensors that are named, or else the nodes that are likely to be results. */
export function outputsOf(outline: GraphOutline, named?: TensorNames): string[] {
  if (named === undefined) return likelyOutputs(outline).map(({ name }) => name);
  return tensorsIn("outputs", named);
}

export function tensorsIn(option: string, named: TensorNames): string[] {
  return entriesOf(option, named).map(([, tensor]) => tensor);
}

export function graphSignature(
  { graph, outline }: { graph: Graph; outline: GraphOutline },
  named: { inputs?: TensorNames; outputs?: TensorNames } = {},
): ModelSignature {
  const port = ([name, given]: readonly [string, string]): NamedTensor => {
    const tensor = withIndex(given);
    using value = graph.tensor(tensor);
    return { name, tensor, dtype: value.dtype, shape: partialShapeOf(value) };
  };
  const tensorsOf = ({ name }: NodeOutline) => {
    const { outputs } = graph.operation(name);
    for (const output of outputs) output.dispose();
    return outputs.length === 1 ? [name] : outputs.map((_, i) => `${name}:${i}`);
  };
  const outputs = entriesOf("outputs", named.outputs ?? likelyOutputs(outline).flatMap(tensorsOf)).map(port);
  const fetched = outputs.map(({ tensor }) => tensor);
  const inputs = entriesOf("inputs", named.inputs ?? likelyInputs(outline, fetched).map(({ name }) => name))
    .map(port)
    .map((input) => ({
      ...input,
      optional: graph.operation(producerOf(input.tensor)).type === "PlaceholderWithDefault",
    }));
  return { name: DEFAULT_SIGNATURE, inputs, outputs, targets: [] };
}

/** The same from the nodes' attrs, for a graph that cannot be imported. A tensor whose dtype they omit is left out. */
export function guessSignature(outline: GraphOutline): ModelSignature {
  const ports = (node: NodeOutline): NamedTensor[] => {
    const dtype = node.dtypeAttr("dtype") ?? node.dtypeAttr("T");
    const shape = PLACEHOLDER.test(node.op) ? node.shapeAttr("shape") : null;
    const optional = node.op === "PlaceholderWithDefault";
    return dtype ? [{ name: node.name, tensor: `${node.name}:0`, dtype, shape, optional }] : [];
  };
  const outputs = likelyOutputs(outline);
  const inputs = likelyInputs(
    outline,
    outputs.map(({ name }) => name),
  );
  return {
    name: DEFAULT_SIGNATURE,
    inputs: inputs.flatMap(ports),
    outputs: outputs.flatMap(ports),
    targets: [],
  };
}

export function entriesOf(option: string, names: TensorNames): (readonly [string, string])[] {
  const isCollection = typeof names === "object" && names !== null;
  if (!isCollection || Object.values(names).some((name) => typeof name !== "string"))
    throw invalid(
      `Cannot load a graph: ${option} must be an array or object of tensor names, not ${show(names)}`,
    );
  return Array.isArray(names) ? [...new Set(names)].map((name) => [name, name]) : Object.entries(names);
}
