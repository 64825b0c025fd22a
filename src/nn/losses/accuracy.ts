import { invalid } from "../../../ffi/error.ts";
import { define } from "../../library/define.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { asTensor, compatibleShapes } from "../../tensor/convert.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import type { Floats } from "../base/types.ts";
import { noteReduced, withBatchWeights } from "./batch_weights.ts";
import { asOutputs, classLabels, classNumbers, denseLabels } from "./labels.ts";
import { reduce } from "./reduce.ts";
import { weightsFor } from "./weighting.ts";

const ATTEMPT = "run tf.nn.accuracy";

/**
 * The share of examples whose largest logit is at their label, which is a class number or one-hot. Logits of
 * shape [n] or [..., 1] are binary, and say yes above 0.
 *
 * @example
 * ```ts
 * tf.nn.accuracy([1, 1], [[0, 5], [5, 0]]).item(); // 0.5
 * ```
 */
export const accuracy: (labels: Input, logits: Input) => Floats = define("nn.accuracy", (labels, logits) => {
  const outputs = asOutputs(ATTEMPT, logits);
  const values = raw.Cast(hits(labels, outputs), { DstT: "float32" });
  const weighting = withBatchWeights({ weights: [], masks: [] }, outputs);
  const share =
    weighting.weights.length + weighting.masks.length > 0 ? weightsFor(weighting, values) : undefined;
  return noteReduced(
    reduce({ values }, { weights: share ? [share] : [], masks: [] }, "mean_with_sample_weight"),
  );
});

function hits(labels: Input, logits: Tensor): Tensor {
  const shape = partialShapeOf(logits);
  if (!shape)
    throw invalid(`Cannot ${ATTEMPT}: the rank of the logits is unknown. State it with tf.ops.EnsureShape`);
  if (shape.length < 2 || shape.at(-1) === 1)
    return raw.Equal(denseLabels(ATTEMPT, labels, logits).greater(0.5), logits.greater(0));
  const given = partialShapeOf(asTensor(labels, ATTEMPT));
  const isOneHot = given !== null && given.at(-1) !== 1 && compatibleShapes(given, shape);
  const classes = isOneHot
    ? denseLabels(ATTEMPT, labels, logits).argMax(-1)
    : classLabels(ATTEMPT, classNumbers(ATTEMPT, labels), logits);
  return raw.Equal(raw.ArgMax(logits, -1, { output_type: classes.dtype }), classes);
}
