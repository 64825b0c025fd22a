/**
 * Shapes for a graph that notes none, as a frozen one may. It knows the ops that usually lead to a convolution,
 * and mostly only their ranks. Where it does not know, the cost is an assertion.
 */
import type { PartialShape } from "../../../meta/op_def.ts";
import type { NodeDef } from "../../../meta/protos/mod.ts";
import { shapeFromProto } from "../shapes.ts";
import type { Body } from "./body.ts";

const KEEPS_SHAPE =
  /^(Identity|StopGradient|Snapshot|Cast|BiasAdd|Relu6?|LeakyRelu|Elu|Selu|Sigmoid|Tanh|Softplus|Softmax|Neg|Abs|Exp|Erf|Log|Sqrt|Rsqrt|Square|Floor|Round|ClipByValue|Dequantize|FakeQuant\w+|FusedBatchNorm(V\d)?|LRN|ReverseV2)$/;
const KEEPS_RANK =
  /^(Enter|Switch|Pad|PadV2|MirrorPad|Slice|Tile|Transpose|ConcatV2|SpaceToBatchND|BatchToSpaceND|SpaceToDepth|DepthToSpace)$/;
const GIVES_IMAGES = /^(Conv2D(BackpropInput)?|DepthwiseConv2dNative|(Max|Avg)Pool|Resize[A-Z]\w+)$/;
const BROADCASTS = /^(Add|AddV2|Sub|Mul|RealDiv|Maximum|Minimum|Pow|SquaredDifference)$/;
const REDUCES = /^(Mean|Sum|Max|Min)$/;

const ofRank = (rank: number | undefined): PartialShape =>
  rank !== undefined && rank >= 0 && rank <= 254 ? new Array(rank).fill(-1) : null;

/** The shape of a node's first output. */
export function inferShape({ op, input, attr }: NodeDef, body: Body): PartialShape {
  const shapeOf = (at: number) => (input[at] === undefined ? null : body.shape(input[at]));
  const rankOf = (at: number) => shapeOf(at)?.length ?? Number.NaN;
  if (KEEPS_SHAPE.test(op)) return shapeOf(0);
  if (KEEPS_RANK.test(op) || (REDUCES.test(op) && attr.keep_dims?.b)) return ofRank(rankOf(0));
  if (GIVES_IMAGES.test(op)) return ofRank(4);
  if (/^(Conv|MaxPool|AvgPool)3D$/.test(op)) return ofRank(5);
  if (BROADCASTS.test(op)) return ofRank(Math.max(rankOf(0), rankOf(1)));
  switch (op) {
    case "Const":
      return attr.value?.tensor ? (shapeFromProto(attr.value.tensor.tensor_shape) ?? null) : null;
    case "Placeholder":
    case "PlaceholderWithDefault":
    case "VariableV2": {
      // Old graphs write an unknown shape as a scalar's.
      const shape = shapeFromProto(attr.shape?.shape);
      return shape?.length ? shape : null;
    }
    case "ReadVariableOp":
      return body.contents(input[0] ?? "")?.shape ?? null;
    case "Shape":
      return [shapeOf(0)?.length ?? -1];
    case "Pack":
      return attr.axis?.i || rankOf(0) > 0
        ? ofRank(rankOf(0) + 1)
        : isScalar(input, body)
          ? [Number(attr.N?.i)]
          : null;
    case "Reshape":
      return rankOf(1) === 1 ? ofRank(shapeOf(1)![0]) : null;
    case "ExpandDims":
      return ofRank(rankOf(0) + 1);
    case "Squeeze":
      return ofRank(rankOf(0) - (attr.squeeze_dims?.list?.i.length || Number.NaN));
    default:
      return null;
  }
}

/** What is packed together has one shape, so any input will tell. */
const isScalar = (inputs: readonly string[], body: Body) =>
  inputs.some((name) => !name.startsWith("^") && body.shape(name)?.length === 0);
