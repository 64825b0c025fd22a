/** Quantization-aware training: layers see rounded inputs, and gradients pass as if they did not. */

import type { GraphDef, Init, NodeDef } from "../../../meta/protos/mod.ts";
import { checkInteger, checkOptions } from "../../base/options.ts";
import { controlInputs } from "../nodes.ts";
import { canonical, producerOf } from "../tensor_names.ts";
import { type Body, rewrite } from "./body.ts";
import { constFields, isFloat } from "./constants.ts";

/** The options of `prepareQuantizedTraining`. */
export interface QuantizedTrainingOptions {
  /** From 2 to 16. The default is 8. */
  bits?: number;
}

/** The FakeQuant ops have no C++ gradient, and need their range kept in variables. This one finds its own. */
const ROUND = "QuantizeAndDequantizeV3";
const LAYER = /^(Conv2D|DepthwiseConv2dNative|MatMul|BatchMatMul(V2)?)$/;
const ALREADY_ROUNDED = /^(QuantizeAndDequantize(V\d)?|FakeQuantWithMinMax(Args|Vars|VarsPerChannel))$/;
const NEVER_NEGATIVE = /^(Relu|Relu6|Sigmoid|Softmax|Softplus|Abs|Exp|Square)$/;
const KEEPS_SIGN = /^(Identity|Reshape|Squeeze|ExpandDims|Transpose|Pad|MaxPool|AvgPool|Mean)$/;

/**
 * Rounds both inputs of every Conv2D, DepthwiseConv2dNative and MatMul to a grid of `2 ** bits` values that
 * spans the tensor at each run. No variable is added, so checkpoints and initializers still fit.
 */
export function prepareQuantizedTraining(
  graphDef: GraphDef,
  options: QuantizedTrainingOptions = {},
): GraphDef {
  const attempt = "prepare quantized training";
  checkOptions(attempt, options, ["bits"]);
  const bits = checkInteger(attempt, "bits", options.bits ?? 8, [2, 16]);
  return rewrite(graphDef, (body) => roundLayerInputs(body, bits));
}

function roundLayerInputs(body: Body, bits: number): void {
  const unsigned = unsignedNodes(body);
  const hasFrames = body.nodes.some(({ op }) => op === "Enter" || op === "RefEnter");
  const rounded = new Map<string, string>();

  function round(input: string, layer: NodeDef): string {
    const producer = body.producer(input);
    const name = `${producerOf(input)}/fake_quant`;
    // A constant joins a loop's frame through a control input.
    const anchor = hasFrames && producer ? [`^${producer.name}`] : [];
    const add = (suffix: string, fields: Init<NodeDef>): string =>
      body.output(body.add(layer, { ...fields, name: `${name}/${suffix}`, input: anchor }));
    const T = layer.attr.T!;
    const zero = { op: "Const", attr: { dtype: T, value: { tensor: { dtype: T.type, tensor_shape: {} } } } };
    const range = add("unused_range", zero);
    const width = add("bits", constFields({ shape: [], values: Int32Array.of(bits) }));
    const isSigned = !unsigned.has(producer!);
    const attr = {
      T,
      range_given: { b: false },
      signed_input: { b: isSigned },
      narrow_range: { b: isSigned },
    };
    // A variable that is read by reference is read only once the layer's control inputs have run.
    const inputs = [input, range, range, width, ...controlInputs(layer)];
    return body.output(body.add(layer, { name, op: ROUND, input: inputs, attr }));
  }

  for (const layer of body.nodes) {
    if (!LAYER.test(layer.op) || !isFloat(layer.attr.T?.type) || isGradient(layer)) continue;
    for (const [position, input] of layer.input.slice(0, 2).entries()) {
      if (ALREADY_ROUNDED.test(body.producer(input)?.op ?? "")) continue;
      const key = [canonical(input), ...controlInputs(layer)].join();
      if (!rounded.has(key)) rounded.set(key, round(input, layer));
      layer.input[position] = rounded.get(key)!;
    }
  }
}

/** The backward pass has MatMuls too. Only the scope that TensorFlow gives them tells them apart. */
function isGradient({ name }: NodeDef): boolean {
  return /(^|\/)(gradients|gradient_tape)(_\d+)?\//.test(name);
}

/** The nodes whose outputs need no sign bit. */
function unsignedNodes(body: Body): Set<NodeDef> {
  const found = new Set(body.nodes.filter(({ op }) => NEVER_NEGATIVE.test(op)));
  for (const node of found) {
    for (const { by, input } of body.uses(node)) {
      if (by && KEEPS_SIGN.test(by.op) && by.input[0] === input) found.add(by);
    }
  }
  return found;
}
