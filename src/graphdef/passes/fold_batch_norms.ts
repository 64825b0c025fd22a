/** Folds what scales and shifts a layer's output into its weights and one bias. */

import type { GraphDef, NodeDef } from "../../../meta/protos/mod.ts";
import { checkOptions } from "../../base/options.ts";
import { isControl } from "../tensor_names.ts";
import { type Body, hasControlInputs, rewrite } from "./body.ts";
import { type ChannelMap, channelMapOf, isChannelsFirst, type Layout } from "./channel_maps.ts";
import { type Constant, constFields, dtypeCodeOf, type Floats, floatsOf } from "./constants.ts";

/** The options of `foldBatchNorms`. */
export interface FoldBatchNormsOptions {
  /** Nodes or tensors that are fed or fetched although other nodes use them. They keep their values. */
  keep?: readonly string[];
}

interface ChannelOp {
  readonly node: NodeDef;
  readonly operands: readonly string[];
  readonly map: ChannelMap;
}

const WEIGHT_RANKS = new Map([
  ["Conv2D", 4],
  ["DepthwiseConv2dNative", 4],
  ["MatMul", 2],
]);

/**
 * Folds inference-mode batch norms, and chains of arithmetic with per-channel constants, into the Conv2D,
 * DepthwiseConv2dNative or MatMul before them. The last node of a chain becomes a BiasAdd of the same name.
 */
export function foldBatchNorms(graphDef: GraphDef, options: FoldBatchNormsOptions = {}): GraphDef {
  checkOptions("fold batch norms", options, ["keep"]);
  return rewrite(graphDef, (body) => new Folder(body).run(), options.keep);
}

class Folder {
  readonly #body: Body;
  /** The Const behind each Const and Identity. Those with control inputs, or that may be fed, are left out. */
  readonly #sources = new Map<NodeDef, { node: NodeDef; isShared: boolean }>();
  readonly #values = new Map<NodeDef, Constant | undefined>();
  readonly #released = new Map<NodeDef, number>();

  constructor(body: Body) {
    this.#body = body;
    const isPlain = (node: NodeDef): boolean =>
      !hasControlInputs(node) && body.uses(node).every(({ by, input }) => by || isControl(input));
    for (const node of body.nodes) {
      if (node.op === "Const" && isPlain(node))
        this.#sources.set(node, { node, isShared: body.uses(node).length > 1 });
    }
    // A Map's iteration also visits what is added on the way.
    for (const [alias, { node, isShared }] of this.#sources) {
      for (const { by } of body.uses(alias)) {
        if (by?.op === "Identity" && isPlain(by))
          this.#sources.set(by, { node, isShared: isShared || body.uses(by).length > 1 });
      }
    }
  }

  run(): void {
    for (const node of this.#body.nodes) if (WEIGHT_RANKS.has(node.op)) this.#fold(node);
  }

  #fold(layer: NodeDef): void {
    const body = this.#body;
    const source = this.#sources.get(body.producer(layer.input[1])!);
    const weights = source && !source.isShared ? floatsOf(source.node) : undefined;
    if (!source || !weights || weights.shape.length !== WEIGHT_RANKS.get(layer.op)) return;
    if (layer.attr.transpose_b?.placeholder || layer.attr.data_format?.placeholder) return;
    const layout = layoutOf(layer, weights.shape);
    const steps = this.#chainAfter(layer, layout);
    const { scales, shifts } = compose(steps, layout.channels);
    const work = steps.filter(({ node }) => node.op !== "Identity");
    if (work.length <= 1 && work.every(({ node }) => /^(BiasAdd|Add|AddV2)$/.test(node.op))) return;

    const run = layer.attr.transpose_b?.b ? weights.shape[1]! : 1;
    const values = scaled(weights.values, scales, run);
    const bias = values instanceof Float32Array ? Float32Array.from(shifts) : shifts;
    if (!values || !bias.every(Number.isFinite)) return;

    const last = steps.at(-1)!.node;
    for (const { node, operands } of steps) {
      body.remove(node);
      for (const operand of operands) this.#release(operand);
    }
    const dtype = values instanceof Float32Array ? "float32" : "float64";
    body.setValue(source.node, { dtype, shape: weights.shape, content: new Uint8Array(values.buffer) });
    const biasNode = body.add(last, constFields({ shape: [layout.channels], values: bias }));
    body.replace(last, {
      op: "BiasAdd",
      input: [body.output(layer), body.output(biasNode)],
      attr: { T: { type: dtypeCodeOf(bias) }, ...(isChannelsFirst(layer) && { data_format: { s: "NCHW" } }) },
    });
  }

  /** The steps that follow `layer`, for as long as nothing else sees the values between them. */
  #chainAfter(layer: NodeDef, layout: Layout): ChannelOp[] {
    const body = this.#body;
    const steps: ChannelOp[] = [];
    for (let tail = layer; body.uses(tail).length === 1; tail = steps.at(-1)!.node) {
      const { by: node, input } = body.uses(tail)[0]!;
      if (!node || hasControlInputs(node)) break;
      const position = node.input.indexOf(input);
      const operands = node.input.toSpliced(position, 1);
      const constants = operands.map((operand) => this.#valueOf(operand));
      if (!constants.every((constant) => constant !== undefined)) break;
      const map = channelMapOf(node, { position, operands: constants, layout });
      const givesOnlyItsResult = (): boolean =>
        body.uses(node).every(({ input }) => isControl(input) || body.isFirstOutput(input, node));
      if (!map || !givesOnlyItsResult()) break;
      steps.push({ node, operands, map });
    }
    while (steps.at(-1)?.node.op === "Identity") steps.pop();
    return steps;
  }

  #valueOf(input: string): Constant | undefined {
    const node = this.#sources.get(this.#body.producer(input)!)?.node;
    if (node && !this.#values.has(node)) this.#values.set(node, floatsOf(node));
    return node && this.#values.get(node);
  }

  /** Drops one use of a constant, and the constant with its last. */
  #release(input: string): void {
    for (let node = this.#body.producer(input); node; node = this.#body.producer(node.input[0])) {
      const count = (this.#released.get(node) ?? 0) + 1;
      this.#released.set(node, count);
      if (count < this.#body.uses(node).length) return;
      this.#body.remove(node);
    }
  }
}

/** Each scale in turn applies to `run` weights. Gives `undefined` if any result is not finite. */
function scaled(weights: Floats, scales: Float64Array, run: number): Floats | undefined {
  const values = weights.slice();
  for (let i = 0; i < values.length; ) {
    for (let channel = 0; channel < scales.length; channel++) {
      for (const end = i + run; i < end; i++) {
        values[i] = values[i]! * scales[channel]!;
        if (!Number.isFinite(values[i])) return undefined;
      }
    }
  }
  return values;
}

function layoutOf(layer: NodeDef, shape: readonly number[]): Layout {
  if (layer.op === "MatMul") return { rank: 2, axis: 1, channels: shape[layer.attr.transpose_b?.b ? 0 : 1]! };
  const channels = layer.op === "Conv2D" ? shape[3]! : shape[2]! * shape[3]!;
  return { rank: 4, axis: isChannelsFirst(layer) ? 1 : 3, channels };
}

function compose(
  steps: readonly ChannelOp[],
  channels: number,
): { scales: Float64Array; shifts: Float64Array } {
  const scales = new Float64Array(channels).fill(1);
  const shifts = new Float64Array(channels);
  for (const { map } of steps) {
    for (let c = 0; c < channels; c++) {
      const [scale, shift] = map(c);
      scales[c] = scales[c]! * scale;
      shifts[c] = shifts[c]! * scale + shift;
    }
  }
  return { scales, shifts };
}
