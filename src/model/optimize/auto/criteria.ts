/** Which signatures can be copied, and which are worth it. */
import { DTYPES, dtypeOfCode } from "../../../../meta/dtypes.ts";
import type { NodeDef } from "../../../../meta/protos/mod.ts";
import { findOpDef } from "../../../../meta/registry.ts";
import type { Library } from "../../../graphdef/nodes.ts";
import { shapeFromProto } from "../../../graphdef/shapes.ts";
import { producerOf } from "../../../graphdef/tensor_names.ts";
import { READS_VARIABLE } from "../../../ops/writes.ts";
import { elementCount } from "../../../tensor/values.ts";
import { calledBy } from "../../graph/used_functions.ts";
import { VARIABLE_OP } from "../../graph_outline.ts";
import { CONTROL_FLOW } from "../variables.ts";

/** A session holds its constants several times over. */
const MOST_BYTES = 128 * 2 ** 20;
/** Weights that are too few to matter. */
const FEW_BYTES = 16 * 2 ** 20;
const LAYER = /^(Conv[23]D|DepthwiseConv2dNative|(Batch)?MatMul(V\d)?|Einsum)$/;
/** They are marked stateful, but keep nothing from one run to the next. */
const FORGETFUL = /^(Assert|CheckNumerics|StatefulPartitionedCall|TensorArray\w*)$/;

/** Whether it has layers, weights that fit, and results that follow from its inputs and variables alone. */
export function canCopy(nodes: readonly NodeDef[], library: Library): boolean {
  const functions = [...calledBy(nodes, (name) => library.get(name)).values()];
  const inner = functions.flatMap((fn) => fn.node_def);
  const all = [...nodes.filter(({ op }) => !VARIABLE_OP.test(op)), ...inner];
  const isPure = ({ op }: NodeDef) =>
    library.has(op) ||
    findOpDef(op)?.isStateful === false ||
    [READS_VARIABLE, CONTROL_FLOW, FORGETFUL].some((ops) => ops.test(op));
  // Inlining would take such a function away from XLA.
  const isForXla = [...functions, ...all].some(({ attr }) => attr._XlaMustCompile?.b);
  const fits = bytesOf([...nodes, ...inner]) <= MOST_BYTES;
  return fits && !isForXla && all.every(isPure) && all.some(({ op }) => LAYER.test(op));
}

/** Only layers gain from constant weights. An embedding, or the weights of a loop, would just take more memory. */
export function isWorthCopying(
  nodes: readonly NodeDef[],
  gains: { froze: boolean; folded: boolean },
): boolean {
  const read = new Set(nodes.flatMap(({ op, input }) => (LAYER.test(op) ? input.map(producerOf) : [])));
  const ofLayers = bytesOf(nodes.filter(({ name }) => read.has(name)));
  const others = bytesOf(nodes) - ofLayers;
  return gains.folded ? others <= Math.max(ofLayers, FEW_BYTES) : gains.froze && others <= ofLayers;
}

/** The size of the constants and variables among some nodes. That of a variable which may grow is unbounded. */
export function bytesOf(nodes: readonly NodeDef[]): number {
  let bytes = 0;
  for (const { op, attr } of nodes) {
    if (op !== "Const" && !VARIABLE_OP.test(op)) continue;
    const shape = shapeFromProto(attr.value?.tensor?.tensor_shape ?? attr.shape?.shape);
    if (op !== "Const" && (!shape || shape.includes(-1))) return Infinity;
    bytes += elementCount(shape ?? []) * DTYPES[dtypeOfCode(attr.dtype!.type!)!].size;
  }
  return bytes;
}
