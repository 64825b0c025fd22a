/**
 * The converter's fused ops and its `Prelu`, as plain ops. Those have gradients and run on any device, and
 * Grappler fuses them again in whichever way suits this machine.
 */
import { cannot } from "../../../../ffi/error.ts";
import { DTYPES } from "../../../../meta/dtypes.ts";
import type { AttrValue, GraphDef, NodeDef } from "../../../../meta/protos/mod.ts";
import { findOpDef } from "../../../../meta/registry.ts";
import { show } from "../../../../meta/show.ts";
import { attrValue, makeNode, typeAttr } from "../../../graphdef/edit.ts";
import { closeBody, openBody } from "../../../graphdef/function_body.ts";
import { byName, controlInputs, dataInputs, libraryOf, uniqueNamesFor } from "../../../graphdef/nodes.ts";
import { producerOf } from "../../../graphdef/tensor_names.ts";

/** The op that each starts with. */
const FUSED = new Map([
  ["_FusedConv2D", "Conv2D"],
  ["_FusedMatMul", "MatMul"],
  ["FusedDepthwiseConv2dNative", "DepthwiseConv2dNative"],
  ["_FusedDepthwiseConv2dNative", "DepthwiseConv2dNative"],
]);

const isFused = ({ op }: NodeDef) => op === "Prelu" || FUSED.has(op);

interface Chain {
  readonly attr: NodeDef["attr"];
  /** Adds a node, and gives its name. */
  add(op: string, inputs: string[], attr?: Record<string, AttrValue | undefined>): string;
  /** The next of the fused node's inputs. */
  next(): string;
  constant(input: string): AttrValue["tensor"];
}

type Step = (x: string, chain: Chain) => string;

const unary =
  (op: string): Step =>
  (x, { add }) =>
    add(op, [x]);

const STEPS: Readonly<Record<string, Step>> = {
  NoOp: (x) => x,
  BiasAdd(x, { add, next, attr, constant }) {
    const bias = next();
    const rank = constant(bias)?.tensor_shape?.dim.length ?? 1;
    return rank === 1
      ? add("BiasAdd", [x, bias], { data_format: attr.data_format })
      : add("AddV2", [x, bias]);
  },
  FusedBatchNorm: (x, { add, next, attr: { data_format, epsilon } }) =>
    add("FusedBatchNormV3", [x, next(), next(), next(), next()], {
      U: typeAttr("float32"),
      is_training: attrValue({ b: false }),
      data_format,
      epsilon,
    }),
  Add: (x, { add, next }) => add("AddV2", [x, next()]),
  LeakyRelu: (x, { add, attr }) => add("LeakyRelu", [x], { alpha: attr.leakyrelu_alpha }),
  Prelu(x, { add, next, constant }) {
    const alpha = next();
    if (isAtMostOne(constant(alpha))) return add("Maximum", [x, add("Mul", [x, alpha])]);
    const positive = add("Relu", [x]);
    return add("AddV2", [positive, add("Mul", [add("Sub", [x, positive]), alpha])]);
  },
  Relu: unary("Relu"),
  Relu6: unary("Relu6"),
  Elu: unary("Elu"),
  Sigmoid: unary("Sigmoid"),
  Tanh: unary("Tanh"),
};

function isAtMostOne(tensor: AttrValue["tensor"]): boolean {
  if (tensor?.dtype !== DTYPES.float32.code || tensor.tensor_content.length === 0) return false;
  return new Float32Array(new Uint8Array(tensor.tensor_content).buffer).every((value) => value <= 1);
}

/** Changes `graph` in place. The last node of each chain has the fused node's name. */
export function unfuse(graph: GraphDef): void {
  graph.node = unfused(graph.node);
  if (!graph.library) return;
  const library = libraryOf(graph.library.function);
  graph.library.function = graph.library.function.map((fn) => {
    if (!fn.node_def.some(isFused)) return fn;
    const body = openBody(fn, library);
    return closeBody(fn, { ...body, nodes: unfused(body.nodes) }, library);
  });
}

function unfused(nodes: readonly NodeDef[]): NodeDef[] {
  const [known, names] = [byName(nodes), uniqueNamesFor(nodes)];
  return nodes.flatMap((node) => {
    if (!isFused(node)) return node;
    const { name, attr } = node;
    const attempt = `read the ${node.op} node ${show(name)}`;
    const [inputs, added] = [dataInputs(node), [] as NodeDef[]];
    const chain: Chain = {
      attr,
      add(op, input, given = {}) {
        const attrs = findOpDef(op)!.attrs.flatMap(({ name }) => (given[name] ? [[name, given[name]]] : []));
        const T = attr.T ?? typeAttr("float32");
        added.push(
          makeNode(names.claim(`${name}/${op}`), { op, input, attr: { ...Object.fromEntries(attrs), T } }),
        );
        return added.at(-1)!.name;
      },
      next() {
        if (inputs.length > 0) return inputs.shift()!;
        throw cannot(attempt, "it has too few inputs", { code: "DATA_LOSS" });
      },
      constant: (input) => known.get(producerOf(input))?.attr.value?.tensor,
    };
    const first = FUSED.get(node.op);
    let x = first ? chain.add(first, [chain.next(), chain.next()], attr) : chain.next();
    const steps = first
      ? (attr.fused_ops?.list?.s ?? []).map((op) => new TextDecoder().decode(op))
      : ["Prelu"];
    for (const step of steps) {
      if (!Object.hasOwn(STEPS, step))
        throw cannot(attempt, `it fuses ${show(step)}, which TensorFlow.js does not`, {
          code: "UNIMPLEMENTED",
        });
      x = STEPS[step]!(x, chain);
    }
    added[0]!.input.push(...controlInputs(node));
    added.at(-1)!.name = name;
    return added;
  });
}
