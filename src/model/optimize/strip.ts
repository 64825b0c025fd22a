import { invalid } from "../../../ffi/error.ts";
import type { NodeDef } from "../../../meta/protos/mod.ts";
import { show } from "../../../meta/show.ts";
import { checkOptions } from "../../base/options.ts";
import type { Graph } from "../../graph/graph.ts";
import { mapInputs, placeholderNode, withNodes, withoutAttrs } from "../../graphdef/edit.ts";
import { byName, colocatedWith, uniqueNamesFor } from "../../graphdef/nodes.ts";
import { needed } from "../../graphdef/order.ts";
import { canonical, isControl, outputIndex, producerOf, renamed } from "../../graphdef/tensor_names.ts";
import { type GraphLike, readWithSignature, toGraph } from "./graph_like.ts";

/** The options of `strip`. */
export interface StripOptions {
  /** Tensors to replace by placeholders. That of "split:1" is named "split_1", and that of "x:0" is "x". */
  inputs?: readonly string[];
}

const ATTEMPT = "strip the graph";

/**
 * Keeps only the nodes and functions that `outputs` need.
 *
 * @example
 * ```ts
 * using graph = new tf.Graph();
 * graph.build(() => tf.ops.Neg(tf.placeholder("float32", { name: "x" }), { name: "y" }).exp());
 * using stripped = tf.optimize.strip(graph, ["y"]); // x and y
 * ```
 */
export function strip(source: GraphLike, outputs: readonly string[], options: StripOptions = {}): Graph {
  checkOptions(ATTEMPT, options, ["inputs"]);
  const { graph, signature } = readWithSignature(
    source,
    { inputs: options.inputs ?? [], outputs: outputs ?? null },
    ATTEMPT,
  );
  const taken = uniqueNamesFor(graph.node);
  const cuts = new Map<string, NodeDef>();
  /** A node whose first output is cut gives up its name, but its other outputs may still be needed. */
  const moved = new Map<string, string>();
  for (const port of signature.inputs) {
    const [node, index] = [producerOf(port.tensor), outputIndex(port.tensor)];
    if (index === 0) moved.set(node, taken.claim(node));
    cuts.set(
      canonical(port.tensor),
      placeholderNode(index === 0 ? node : taken.claim(`${node}_${index}`), port),
    );
  }
  const rename = (name: string) => moved.get(name) ?? name;
  const rewire = (input: string) =>
    cuts.get(canonical(input))?.name ?? (isControl(input) ? input : renamed(input, rename));
  const roots = signature.outputs.map(({ tensor }) => {
    if (canonical(rewire(tensor)) === canonical(tensor)) return tensor;
    throw invalid(
      `Cannot ${ATTEMPT}: the output ${show(tensor)} is of a node that is cut. Name a later tensor`,
    );
  });
  const all = graph.node.map((node) => ({ ...mapInputs(node, rewire), name: rename(node.name) }));
  const kept = needed([...all, ...cuts.values()], roots);
  const known = byName(kept);
  const isStranded = (node: NodeDef) => colocatedWith(node).some((name) => !known.has(name));
  return toGraph(
    withNodes(
      graph,
      kept.map((node) => (isStranded(node) ? withoutAttrs(node, /^_class$/) : node)),
    ),
  );
}
