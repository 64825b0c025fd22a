/** Non-max suppression. */
import type * as js from "@tensorflow/tfjs-core";
import { raw } from "../../ops/raw.ts";
import { tensor } from "../../tensor/create.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { float, type Kernels } from "./kernel.ts";

type Box = [y1: number, x1: number, y2: number, x2: number];

/** The length that two intervals share, whichever way round their ends are. */
const shared = (a: number, b: number, c: number, d: number) =>
  Math.max(0, Math.min(Math.max(a, b), Math.max(c, d)) - Math.max(Math.min(a, b), Math.min(c, d)));

const intersection = (a: Box, b: Box) => shared(a[0], a[2], b[0], b[2]) * shared(a[1], a[3], b[1], b[3]);

function intersectionOverUnion(a: Box, b: Box): number {
  const both = intersection(a, b);
  return both && both / (intersection(a, a) + intersection(b, b) - both);
}

/** Soft-NMS. In TensorFlow.js it still drops the boxes past `iouThreshold`, which TensorFlow's op ignores. */
function suppressSoftly(boxes: Tensor, scores: Tensor, attrs: js.NonMaxSuppressionV5Attrs): Tensor[] {
  const corners = boxes.toArray() as Box[];
  const isInPlay = ({ score }: { score: number }) => score > attrs.scoreThreshold;
  let left = (scores.toArray() as number[]).map((score, index) => ({ score, index })).filter(isInPlay);
  const chosen: typeof left = [];
  while (left.length > 0 && chosen.length < attrs.maxOutputSize) {
    const best = left.reduce((a, b) => (b.score > a.score ? b : a));
    chosen.push(best);
    left = left.filter((each) => {
      if (each === best) return false;
      const overlap = intersectionOverUnion(corners[best.index]!, corners[each.index]!);
      each.score *= Math.exp((-0.5 * overlap ** 2) / attrs.softNmsSigma);
      return overlap < attrs.iouThreshold && isInPlay(each);
    });
  }
  return [
    tensor(Int32Array.from(chosen, ({ index }) => index)),
    tensor(Float32Array.from(chosen, ({ score }) => score)),
  ];
}

const limitsOf = (attrs: js.NonMaxSuppressionV3Attrs) => [
  attrs.maxOutputSize,
  attrs.iouThreshold,
  attrs.scoreThreshold,
];

export const BOXES: Kernels = {
  NonMaxSuppressionV3: ({ boxes, scores }, attrs: js.NonMaxSuppressionV3Attrs) =>
    raw.NonMaxSuppressionV3(float(boxes), float(scores), ...limitsOf(attrs)),
  NonMaxSuppressionV4: ({ boxes, scores }, attrs: js.NonMaxSuppressionV4Attrs) =>
    raw.NonMaxSuppressionV4(float(boxes), float(scores), ...limitsOf(attrs), {
      pad_to_max_output_size: attrs.padToMaxOutputSize,
    }),
  NonMaxSuppressionV5: ({ boxes, scores }, attrs: js.NonMaxSuppressionV5Attrs) =>
    attrs.softNmsSigma > 0
      ? suppressSoftly(float(boxes), float(scores), attrs)
      : raw.NonMaxSuppressionV5(float(boxes), float(scores), ...limitsOf(attrs), 0).slice(0, 2),
};
