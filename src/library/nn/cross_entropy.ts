/** Cross-entropies, computed from logits so that they neither overflow nor take the logarithm of zero. */
import { showShape } from "../../../meta/show.ts";
import { dimsOf, product, shapeOf, vector } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { compatibleShapes } from "../../tensor/convert.ts";
import { partialShapeOf } from "../../tensor/tensor.ts";
import { define, refuse } from "../define.ts";
import { axesOf, axisIn, checkRank, integersOf, knownRank, tensorsOf } from "../operands.ts";
import type { DType, IndexDType, Input, Tensor } from "../types.ts";
import { inDType, widened } from "./precision.ts";

function refuseShapes(labels: Tensor, logits: Tensor, wanted: string): never {
  return refuse(
    `the labels have shape ${showShape(labels.shape)} and the logits ${showShape(logits.shape)}: ${wanted}`,
  );
}

function binaryOperands(labels: unknown, logits: unknown): [labels: Tensor, logits: Tensor] {
  if (labels == null || logits == null) refuse("it needs both labels and logits");
  const [x, z] = tensorsOf([logits, labels]);
  if (!compatibleShapes(partialShapeOf(x), partialShapeOf(z))) refuseShapes(z, x, "they must be the same");
  return [z, x];
}

/** `[rows, classes]`. */
function asRows(x: Tensor): Tensor {
  if (x.rank === 2) return x;
  const rows = x.rank === null ? -1 : product(vector(...dimsOf(x).slice(0, -1)));
  return raw.Reshape(x, [rows, x.dim(-1)]);
}

/** The loss of each logit against its own label, which is a probability. */
export const sigmoidCrossEntropyWithLogits: <D extends DType = "float32">(operands: {
  labels: Input<D>;
  logits: Input<D>;
}) => Tensor<D> = define<typeof sigmoidCrossEntropyWithLogits>(
  "nn.sigmoidCrossEntropyWithLogits",
  ["labels", "logits"],
  ({ labels, logits } = {} as never) => {
    const [z, x] = binaryOperands(labels, logits);
    // Unlike relu and abs, a selection has the right slope at 0.
    const isPositive = x.greaterEqual(0);
    return x.where(isPositive, 0).sub(x.mul(z)).add(x.neg().where(isPositive, x).exp().log1p());
  },
);

/** As `sigmoidCrossEntropyWithLogits`, with the loss of positive labels multiplied by `posWeight`. */
export const weightedCrossEntropyWithLogits: <D extends DType = "float32">(
  labels: Input<D>,
  logits: Input<D>,
  posWeight: Input<D>,
) => Tensor<D> = define("nn.weightedCrossEntropyWithLogits", (labels, logits, posWeight) => {
  const [z, x] = binaryOperands(labels, logits);
  return raw
    .Mul(z, posWeight)
    .mul(raw.Softplus(x.neg()))
    .add(raw.Sub(1, z).mul(raw.Softplus(x)));
});

/** The loss of logits against a distribution over the classes, which lie along `axis`: by default the last. */
export const softmaxCrossEntropyWithLogits: <D extends DType = "float32">(
  labels: Input,
  logits: Input<D>,
  options?: { axis?: number | null },
) => Tensor<D> = define<typeof softmaxCrossEntropyWithLogits>(
  "nn.softmaxCrossEntropyWithLogits",
  ["axis"],
  (labels, logits, { axis } = {}) => {
    const [given] = tensorsOf([logits]);
    checkRank(given, "the logits", 1, Infinity);
    let x = widened(given);
    let z = inDType(tensorsOf([labels], x.dtype)[0], x.dtype);
    if (axis != null && axis !== -1) {
      const at = axisIn(axis, knownRank(x));
      const order = [...axesOf(knownRank(x)).filter((other) => other !== at), at];
      [x, z] = [x.transpose(order), z.transpose(order)];
    }
    const [loss] = raw.SoftmaxCrossEntropyWithLogits(asRows(x), asRows(z));
    const shape = x.rank === null ? raw.Shape(x).slice(":-1") : vector(...dimsOf(x).slice(0, -1));
    return inDType(x.rank === 2 ? loss : raw.Reshape(loss, shape), given.dtype);
  },
);

/** The loss of logits `[..., classes]` against the index of the right class, `[...]`. */
export const sparseSoftmaxCrossEntropyWithLogits: <D extends DType = "float32">(
  labels: Input<IndexDType>,
  logits: Input<D>,
) => Tensor<D> = define("nn.sparseSoftmaxCrossEntropyWithLogits", (labels, logits) => {
  const [x] = tensorsOf([logits]);
  const z = integersOf(labels);
  checkRank(x, "the logits", 1, Infinity);
  if (!compatibleShapes(partialShapeOf(x)?.slice(0, -1) ?? null, partialShapeOf(z)))
    refuseShapes(z, x, "the labels must lack only the last axis");
  const [loss] = raw.SparseSoftmaxCrossEntropyWithLogits(asRows(widened(x)), z.rank === 1 ? z : z.flatten());
  return inDType(z.rank === 1 ? loss : raw.Reshape(loss, shapeOf(z)), x.dtype);
});
