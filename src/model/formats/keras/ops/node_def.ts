/** The TensorFlowOpLayer of TensorFlow 2.0 to 2.3: one raw op, as the JSON of its NodeDef. */
import { Buffer } from "node:buffer";
import { opDef } from "../../../../../meta/registry.ts";
import { show } from "../../../../../meta/show.ts";
import { refuse } from "../../../../library/define.ts";
import { call } from "../../../../ops/ops.ts";
import type { Tensor } from "../../../../tensor/tensor.ts";
import { entryOf, type Fields } from "../config/values.ts";
import type { Unchecked } from "./operation.ts";

/** Ops that only compute. A file must not be able to read files, or call functions. */
const ALLOWED = new Set(
  `Abs Add AddN AddV2 All Any ArgMax ArgMin BatchMatMulV2 BiasAdd BroadcastTo Cast Ceil ConcatV2 Cos DepthToSpace
  Einsum Elu Equal Erf Exp ExpandDims Fill Floor FloorDiv FloorMod GatherV2 Greater GreaterEqual Identity LeakyRelu
  Less LessEqual Log Log1p LogicalAnd LogicalNot LogicalOr LogSoftmax MatMul Max Maximum Mean Min Minimum MirrorPad
  Mul Neg NotEqual OneHot Pack Pad PadV2 Pow Prod RealDiv Relu Relu6 Reshape ResizeBilinear ResizeNearestNeighbor
  ReverseV2 Round Rsqrt SelectV2 Shape Sigmoid Sign Sin Slice Softmax Softplus SpaceToDepth Split SplitV Sqrt Square
  SquaredDifference Squeeze StopGradient StridedSlice Sub Sum Tanh Tile Transpose Unpack ZerosLike`.split(
    /\s+/,
  ),
);
const DTYPES: Record<string, string> = { float: "float32", double: "float64", half: "float16" };

export function runNodeDef({ node_def, constants }: Fields, tensors: readonly Tensor[]): Tensor | Tensor[] {
  const { op, attr = {} } = node_def as Unchecked;
  if (!ALLOWED.has(op)) refuse(`its op ${show(op)} is not supported`);
  const flat: unknown[] = [...tensors];
  for (const [at, value] of Object.entries(constants ?? {})) flat.splice(Number(at), 0, value);
  const given = Object.entries(attr).filter(([name]) => !name.startsWith("_"));
  const attrs = Object.fromEntries(given.map(([name, value]) => [name, attrOf(value)]));
  const isListFirst = /^(AddN|ConcatV2|Einsum|Pack)$/.test(op);
  const inputs = isListFirst ? [flat.splice(0, flat.length - opDef(op).inputs.length + 1), ...flat] : flat;
  const outputs = call(op, inputs as Tensor[], attrs).flat() as Tensor[];
  return outputs.length === 1 ? outputs[0]! : outputs;
}

function attrOf({ type, i, f, b, s, list }: Unchecked): Unchecked {
  if (list) return (list.i ?? []).map(Number);
  if (s !== undefined) return Buffer.from(s, "base64").toString();
  if (type === undefined) return b ?? Number(i ?? f);
  const name = String(type).slice("DT_".length).toLowerCase();
  return entryOf(DTYPES, name) ?? name;
}
