/** The arithmetic that an op does, from its shapes alone. A multiply and an add count as two. */

/** `null` or a negative size is unknown, and so is a shape that is `null` or missing. */
export type KnownShape = readonly (number | null)[] | null | undefined;

/** Plain values: a bool, a string, a list of ints or of strings. A string may also be given as bytes. */
export type PlainAttrs = Readonly<Record<string, unknown>>;

/** Sizes, with NaN for what is unknown, so that it spreads through any formula that needs it. */
type Dims = readonly number[];
type Rule = (inputs: readonly Dims[], outputs: readonly Dims[], attrs: PlainAttrs) => number;

const UNKNOWN: Dims = [Number.NaN];
const count = (dims: Dims = UNKNOWN): number => dims.reduce((a, b) => a * b, 1);
const axis = (dims: Dims | undefined, at: number): number => dims?.at(at) ?? Number.NaN;
const text = (value: unknown): string =>
  value instanceof Uint8Array ? new TextDecoder().decode(value) : String(value ?? "");
const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** What each output element of a convolution is summed over: all of a filter but its last axis. */
const patch = (filter: Dims = UNKNOWN): number =>
  filter.length > 1 ? count(filter.slice(0, -1)) : Number.NaN;
const taps = (filter?: Dims): number => axis(filter, 0) * axis(filter, 1);
const window = ({ ksize }: PlainAttrs): number => count(Array.isArray(ksize) ? ksize.map(Number) : UNKNOWN);

const perOutput =
  (cost: number): Rule =>
  (_, [y]) =>
    cost * count(y);
const perInput =
  (cost: number): Rule =>
  ([x]) =>
    cost * count(x);

/** One step for each point of the space of all labels: a product of the operands, and an add if any is summed. */
const einsum: Rule = (inputs, [y = UNKNOWN], attrs) => {
  const [operands = "", result = ""] = text(attrs.equation).replace(/\s/g, "").split("->");
  const summed = new Map<string, number>();
  for (const [i, labels] of operands.split(",").entries()) {
    const [head = "", tail = ""] = labels.split("...");
    [...head, ...tail].forEach((label, at) => {
      const size = axis(inputs[i], at < head.length ? at : at - head.length - tail.length);
      if (!result.includes(label) && !(summed.get(label)! >= 0)) summed.set(label, size);
    });
  }
  return (inputs.length - 1 + Math.min(summed.size, 1)) * count(y) * count([...summed.values()]);
};

const matMul: Rule = ([a], [y], attrs) => 2 * count(y) * axis(a, attrs.transpose_a || attrs.adj_x ? -2 : -1);

const batchNorm: Rule = ([x], _, attrs) => (attrs.is_training === false ? 2 : 6) * count(x);

/** Each row is the ops, with any version suffix left off, and their rule. A function such as `exp` counts as one. */
const FAMILIES: readonly (readonly [string, Rule])[] = [
  ["MatMul BatchMatMul SparseMatMul", matMul],
  ["Einsum", einsum],
  ["Conv Conv2D Conv3D", ([, filter], [y]) => 2 * count(y) * patch(filter)],
  ["Conv2DBackpropInput Conv3DBackpropInput", ([, filter, dy]) => 2 * count(dy) * patch(filter)],
  ["Conv2DBackpropFilter Conv3DBackpropFilter", ([, , dy], [filter]) => 2 * count(dy) * patch(filter)],
  ["DepthwiseConv2dNative", ([, filter], [y]) => 2 * count(y) * taps(filter)],
  ["DepthwiseConv2dNativeBackpropInput", ([, filter, dy]) => 2 * count(dy) * taps(filter)],
  ["DepthwiseConv2dNativeBackpropFilter", ([, , dy], [filter]) => 2 * count(dy) * taps(filter)],
  ["MaxPool MaxPool3D MaxPoolWithArgmax AvgPool AvgPool3D", (_, [y], attrs) => count(y) * window(attrs)],
  ["MaxPoolGrad MaxPool3DGrad", ([, y], _, attrs) => count(y) * window(attrs)],
  ["AvgPoolGrad AvgPool3DGrad", ([, dy], _, attrs) => count(dy) * window(attrs)],
  ["FusedBatchNorm BatchNorm BatchNormEx", batchNorm],
  ["FusedBatchNormGrad BatchNormGrad", perInput(8)],
  ["Softmax LogSoftmax", perInput(5)],
  ["SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits", perInput(8)],
  ["AddN", (inputs, [y]) => (inputs.length - 1) * count(y)],
  ["UnaryOpsComposition", (_, [y], attrs) => list(attrs.op_names).length * count(y)],
  ["AssignAddVariableOp AssignSubVariableOp", ([, delta]) => count(delta)],
  ["L2Loss EuclideanNorm", perInput(2)],
  [
    `Sum Mean Prod Max Min All Any ArgMax ArgMin BiasAddGrad Cumsum Cumprod SegmentSum SegmentMean SegmentMax
     SegmentMin SegmentProd UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd`,
    perInput(1),
  ],
  ["SquaredDifference ClipByValue Swish", perOutput(2)],
  ["SigmoidGrad TanhGrad SqrtGrad RsqrtGrad ReciprocalGrad", perOutput(3)],
  [
    `Add Sub Mul Div RealDiv DivNoNan MulNoNan FloorDiv FloorMod Mod TruncateDiv TruncateMod Pow Maximum Minimum
     BiasAdd Atan2 Xlogy Xlog1py Xdivy Equal NotEqual Less LessEqual Greater GreaterEqual LogicalAnd LogicalOr
     LogicalNot Select Neg Abs Sign Square Sqrt Rsqrt Reciprocal Inv Exp Expm1 Log Log1p Sin Cos Tan Asin Acos Atan
     Sinh Cosh Tanh Asinh Acosh Atanh Erf Erfc Lgamma Digamma Floor Ceil Round Rint IsNan IsInf IsFinite Sigmoid
     Relu Relu6 LeakyRelu Elu Selu Softplus Softsign ReluGrad Relu6Grad LeakyReluGrad EluGrad SeluGrad SoftplusGrad
     SoftsignGrad`,
    perOutput(1),
  ],
  [
    `Const Placeholder PlaceholderWithDefault NoOp Identity IdentityN Snapshot StopGradient PreventGradient Assert
     EnsureShape Reshape Squeeze ExpandDims Bitcast Cast Shape ShapeN Size Rank Transpose Concat Pack Unpack Split
     SplitV Slice StridedSlice StridedSliceGrad Pad MirrorPad Tile BroadcastTo BroadcastArgs BroadcastGradientArgs
     Reverse Fill ZerosLike OnesLike OneHot Range Gather GatherNd ResourceGather ResourceGatherNd SpaceToBatchND
     BatchToSpaceND SpaceToDepth DepthToSpace Variable VarHandleOp ReadVariableOp AssignVariableOp Assign Switch
     Merge Enter Exit NextIteration LoopCond Arg Retval Send Recv SOURCE SINK MatrixBandPart
     TensorListReserve TensorListFromTensor TensorListGetItem TensorListSetItem TensorListStack`,
    () => 0,
  ],
];

let rules: Map<string, Rule> | undefined;

/** The op that a twin made by Grappler or oneDNN stands for: `_MklNativeFusedConv2D` is a `Conv2D`. */
const familyOf = (op: string): string =>
  op.replace(/^_(Mkl)?(Native|Eager)?(Fused)?|(WithBias)?(V\d)?$/g, "");

function ruleOf(op: string): Rule | undefined {
  rules ??= new Map(FAMILIES.flatMap(([ops, rule]) => ops.split(/\s+/).map((name) => [name, rule] as const)));
  return rules.get(familyOf(op));
}

export function hasFlopsRule(op: string): boolean {
  return ruleOf(op) !== undefined;
}

/** The floating-point operations of one run of an op, or `undefined` without a rule or a size that it needs. */
export function flopsOf(
  op: string,
  attrs: PlainAttrs,
  inputShapes: readonly KnownShape[],
  outputShapes: readonly KnownShape[],
): number | undefined {
  const rule = ruleOf(op);
  if (!rule) return undefined;
  const dims = (shape: KnownShape): Dims =>
    shape?.map((size) => (size === null || size < 0 ? Number.NaN : size)) ?? UNKNOWN;
  const outputs = outputShapes.map(dims);
  const steps = op.endsWith("WithBias") ? ["BiasAdd"] : list(attrs.fused_ops).map(text);
  const fused = steps.reduce((sum, step) => sum + (step === "FusedBatchNorm" ? 2 : 1) * count(outputs[0]), 0);
  const flops = rule(inputShapes.map(dims), outputs, attrs) + fused;
  return Number.isNaN(flops) ? undefined : flops;
}
