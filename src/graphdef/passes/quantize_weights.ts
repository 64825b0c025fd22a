/** Stores float32 constants in 8 bits. */

import { DTYPES } from "../../../meta/dtypes.ts";
import type { GraphDef, NodeDef } from "../../../meta/protos/mod.ts";
import { checkInteger, checkOptions } from "../../base/options.ts";
import { elementCount } from "../../tensor/values.ts";
import { shapeFromProto } from "../shapes.ts";
import { isControl } from "../tensor_names.ts";
import { type Body, rewrite } from "./body.ts";
import { constFields, dtypeCodeOf, floatsOf, isFloat } from "./constants.ts";
import { toEightBits } from "./eight_bits.ts";
import { shortenInnerNames, trim } from "./trim.ts";

/** The options of `quantizeWeights`. */
export interface QuantizeWeightsOptions {
  /** Constants with fewer elements stay as they are. The default is 128. */
  minElements?: number;
  /** Nodes or tensors that are fed or fetched although other nodes use them. They keep their names. */
  keep?: readonly string[];
}

/** About what the three added nodes take. */
const OVERHEAD_BYTES = 180;

/** The inputs at which a rounding error can grow without bound: variances, divisors, thresholds, indices. */
const SENSITIVE_INPUTS: readonly (readonly [RegExp, readonly number[]])[] = [
  [/^_?FusedBatchNorm(V2|V3|Ex)?$/, [4]],
  [/^(Rsqrt|Sqrt|Log|Reciprocal|Inv|Floor|Ceil|Round|Rint|Bitcast)$/, [0]],
  [/^(RealDiv|Div|DivNoNan|FloorDiv|FloorMod)$/, [1]],
  [/^(Pow|Equal|NotEqual|(Less|Greater)(Equal)?|(Lower|Upper)Bound)$/, [0, 1]],
];

/**
 * Replaces each large float32 constant with 8-bit levels, a Cast, and a Mul by their step that has the
 * constant's name. Debug info and default attrs are dropped too, and long names of inner nodes are cut.
 */
export function quantizeWeights(graphDef: GraphDef, options: QuantizeWeightsOptions = {}): GraphDef {
  checkOptions("quantize weights", options, ["minElements", "keep"]);
  const minElements = checkInteger("quantize weights", "minElements", options.minElements ?? 128);
  const edit = (body: Body): void => {
    const sensitive = sensitiveNodes(body);
    for (const node of body.nodes) {
      trim(node);
      if (node.op === "Const" && !sensitive.has(node)) quantize(body, node, minElements);
    }
    shortenInnerNames(body);
  };
  const result = rewrite(graphDef, edit, options.keep);
  delete result.debug_info;
  return result;
}

function quantize(body: Body, node: NodeDef, minElements: number): void {
  const float = { type: DTYPES.float32.code };
  const tensor = node.attr.value?.tensor;
  if (tensor?.dtype !== float.type) return;
  // A tensor whose last value repeats may be stored in far less than its shape says.
  const storedBytes = tensor.tensor_content.length + 4 * tensor.float_val.length;
  const count = elementCount(shapeFromProto(tensor.tensor_shape) ?? []);
  if (count < minElements || storedBytes <= count + OVERHEAD_BYTES) return;

  const constant = floatsOf(node)!;
  const first = constant.values[0]!;
  if (constant.values.every((value) => Object.is(value, first))) {
    Object.assign(tensor, { tensor_content: new Uint8Array(), float_val: [first] });
    return;
  }
  const quantized = toEightBits(constant);
  if (!quantized) return;

  // The control inputs of a Const are what puts it in a loop or a branch.
  const levels = body.add(node, { ...constFields(quantized.levels), input: node.input });
  const steps = body.add(node, { ...constFields(quantized.steps), input: node.input });
  const attr = { SrcT: { type: dtypeCodeOf(quantized.levels.values) }, DstT: float };
  const cast = body.add(node, { op: "Cast", input: [body.output(levels)], attr });
  body.replace(node, { op: "Mul", input: [body.output(cast), body.output(steps)], attr: { T: float } });
}

/** The nodes whose values reach a sensitive input with nothing but copies and sums on the way. */
function sensitiveNodes(body: Body): Set<NodeDef | undefined> {
  const found = new Set<NodeDef | undefined>();
  for (const { op, input, attr } of body.nodes) {
    const isTruncation = op === "Cast" && !isFloat(attr.DstT?.type);
    const positions = isTruncation ? [0] : (SENSITIVE_INPUTS.find(([ops]) => ops.test(op))?.[1] ?? []);
    for (const position of positions) found.add(body.producer(input[position]));
  }
  for (const node of found) {
    if (!node || !/^(Identity|Enter|Reshape|ExpandDims|Squeeze|Gather(V2)?|Add(V2)?)$/.test(node.op))
      continue;
    for (const input of node.input) if (!isControl(input)) found.add(body.producer(input));
  }
  return found;
}
