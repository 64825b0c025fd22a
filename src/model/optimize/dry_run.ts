/**
 * A session shows its optimized graph only after a run that succeeded. So that no inputs are needed and nothing
 * has an effect, inputs and stateful nodes are put behind the branch of a `Switch` that is not taken.
 */

import type { GraphDef, Init, NodeDef, RewriterConfig } from "../../../meta/protos/mod.ts";
import { findOpDef } from "../../../meta/registry.ts";
import { Session } from "../../graph/session/session.ts";
import {
  makeNode,
  mapInputs,
  placeholderNode,
  typeAttr,
  withNodes,
  withoutAttrs,
} from "../../graphdef/edit.ts";
import { byName } from "../../graphdef/nodes.ts";
import { needed } from "../../graphdef/order.ts";
import { withPlainOps } from "../../graphdef/passes/plain_ops.ts";
import { shapeProto } from "../../graphdef/shapes.ts";
import { producerOf } from "../../graphdef/tensor_names.ts";
import { UniqueNames } from "../../graphdef/unique_names.ts";
import { tensor } from "../../tensor/create.ts";
import { tidy } from "../../tensor/scope.ts";
import type { ModelSignature } from "../signature.ts";
import { toGraph } from "./graph_like.ts";

/** Has a session turn an `If` or a `While` into TF1 control flow. */
const LOWER = "_lower_using_switch_merge";
/** The `opt_level` that turns off the rewrites that are not Grappler's. */
const L0 = -1;

export function rewrittenBySession(
  graph: GraphDef,
  signature: ModelSignature,
  rewrite_options: Init<RewriterConfig>,
): GraphDef {
  const original = byName(graph.node);
  const inputs = new Map(signature.inputs.map((port) => [producerOf(port.tensor), port]));
  const defaults = [...inputs.keys()].flatMap((name) => original.get(name)!.input.map(producerOf));
  const outputs = signature.outputs.map(({ tensor }) => producerOf(tensor));
  const taken = new UniqueNames(original.keys());
  const [open, gate] = [taken.claim("open"), taken.claim("gate")];
  const fed = new Map([[open, "bool"]] as [string, ModelSignature["inputs"][number]["dtype"]][]);
  const deadInput = (
    name: string,
    { dtype, shape }: Pick<ModelSignature["inputs"][number], "dtype" | "shape">,
  ) => {
    const [feed, branch] = [taken.claim(`${name}/feed`), taken.claim(`${name}/branch`)];
    const T = typeAttr(dtype);
    fed.set(feed, dtype);
    return [
      makeNode(branch, { op: "Switch", input: [feed, open], attr: { T } }),
      makeNode(name, {
        op: "EnsureShape",
        input: [`${branch}:1`],
        attr: { T, shape: { shape: shapeProto(shape) } },
      }),
    ];
  };
  const live = new Set<string>();
  const gated = needed(graph.node, outputs).flatMap((given) => {
    const port = inputs.get(given.name);
    if (port) return deadInput(given.name, port);
    const node = withoutAttrs({ ...given, device: "" }, new RegExp(`^(_class|${LOWER})$`));
    if (!node.input.every((input) => live.has(producerOf(input)))) return node;
    if (findOpDef(node.op)?.isStateful !== false || node.op === "Enter")
      return { ...node, input: [...node.input, `^${gate}`] };
    live.add(node.name);
    return node;
  });
  gated.push(...deadInput(gate, { dtype: "bool", shape: null }));
  const feeds = [...fed].map(([name, dtype]) => placeholderNode(name, { dtype, shape: null }));

  using dry = toGraph(withNodes(graph, [...feeds, ...gated]));
  const graph_options = { optimizer_options: { opt_level: L0 }, rewrite_options };
  using session = new Session(dry, { config: { device_count: { CPU: 1, GPU: 0 }, graph_options } });
  let partitions: GraphDef[] = [];
  tidy(() => {
    const values = [...fed].map(([name, dtype]) => [name, name === open ? false : tensor([], { dtype })]);
    session.run([], Object.fromEntries(values), {
      targets: [...new Set([...outputs, ...inputs.keys(), ...defaults, gate])],
      options: { output_partition_graphs: true },
      onMetadata: (metadata) => {
        partitions = metadata.partition_graphs;
      },
    });
  });

  const restored = withPlainOps(partitions.flatMap(({ node }) => node)).map((made): NodeDef => {
    const before = original.get(made.name);
    const node = inputs.has(made.name)
      ? before!
      : mapInputs(made, (input) => (input === `^${gate}` ? [] : input));
    const { experimental_debug_info: _, ...bare } = withoutAttrs(
      node,
      /^_(class|kernel|XlaHasReferenceVars)$/,
    );
    const lower = before?.attr[LOWER];
    return { ...bare, device: "", attr: { ...bare.attr, ...(lower && { [LOWER]: lower }) } };
  });
  const functions = [graph, ...partitions].flatMap(({ library }) => library?.function ?? []);
  return withNodes(graph, needed(restored, [...inputs.keys(), ...outputs]), functions);
}
