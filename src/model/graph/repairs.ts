/** Changes to a valid graph without which it would fail, or abort the process, on this machine. */
import { DTYPES } from "../../../meta/dtypes.ts";
import { create, type GraphDef, type NodeDef } from "../../../meta/protos/mod.ts";
import { dataInputs } from "../../graphdef/nodes.ts";
import { controlOn } from "../../graphdef/tensor_names.ts";
import { UniqueNames } from "../../graphdef/unique_names.ts";

export const TABLE_OP = /^(Mutable(Dense)?)?HashTable(OfTensors)?V2$/;
const CONVOLUTION = /Conv[23]D$|Conv2dNative$/;
const FUSED_DTYPES = ["float32", "bfloat16", "float16"] as const;

/** Changes `graph` in place. Every node keeps its name and its results. */
export function repair(graph: GraphDef): void {
  const functions = graph.library?.function ?? [];
  const bodies = [graph.node, ...functions.map((fn) => fn.node_def)];
  for (const nodes of bodies) {
    for (const node of nodes) {
      unpin(node);
      // It is only a hint, and constant folding refuses a node that has it.
      delete node.experimental_type;
    }
  }
  for (const { signature, node_def } of functions) nameTables(node_def, signature!.name);
  // Functions are inlined before they are fused, so the two need not be in one body.
  if (!bodies.some((nodes) => nodes.some(({ op }) => CONVOLUTION.test(op)))) return;
  keepPadsApart(graph.node, { taken: [], output: "" });
  for (const { signature, node_def } of functions)
    keepPadsApart(node_def, { taken: signature!.input_arg.map(({ name }) => name), output: ":output:0" });
}

/** The jobs and accelerators that a model was trained on are not here. Unpinned, a node takes the best device. */
function unpin(node: NodeDef): void {
  if (node.device) node.device = /(^|[/:])cpu:/i.test(node.device) ? "/device:CPU:0" : "";
}

/** A table inside a function can be reached only by its shared name, so each gets one, as in Python. */
function nameTables(nodes: readonly NodeDef[], owner: string): void {
  for (const { name, op, attr } of nodes) {
    if (!TABLE_OP.test(op) || attr.shared_name?.s?.length) continue;
    attr.shared_name = create("AttrValue", { s: attr.use_node_name_sharing?.b ? name : `${owner}/${name}` });
  }
}

/** oneDNN's pass can abort as it merges a `Pad` into a fused convolution. It leaves `PadV2` alone. */
function keepPadsApart(nodes: NodeDef[], { taken, output }: { taken: string[]; output: string }): void {
  const isFusable = ({ op, attr }: NodeDef) =>
    op === "Pad" && FUSED_DTYPES.some((dtype) => DTYPES[dtype].code === attr.T?.type);
  const pads = nodes.filter(isFusable);
  if (pads.length === 0) return;
  const names = new UniqueNames([...taken, ...nodes.map(({ name }) => name)]);
  for (const pad of pads) {
    const dtype = pad.attr.T!.type;
    const zero = create("NodeDef", {
      name: names.claim(`${pad.name}/zero`),
      op: "Const",
      // Waiting for the paddings puts it in their frame, if they are in a TF1 loop.
      input: output ? [] : [controlOn(dataInputs(pad)[1] ?? "")],
      attr: { dtype: { type: dtype }, value: { tensor: { dtype, tensor_shape: {} } } },
    });
    nodes.push(zero);
    pad.op = "PadV2";
    pad.input.splice(2, 0, zero.name + output);
  }
}
