/** oneDNN gives a convolution with no elements its input's shape and values. */
import type { Call } from "../plan.ts";
import { constant, ONE_DNN_DTYPES, type Workaround } from "./workaround.ts";

/** How a filter slides along one axis of the input. It stands still on the batch and the channels. */
interface Axis {
  /** The axis of the filter that has its taps, if their number matters. */
  readonly taps: number | undefined;
  readonly dilation: number;
  readonly stride: number;
  readonly padding: number;
  readonly isChannels: boolean;
}

const axesOfCall = new WeakMap<object, readonly Axis[]>();

function axesOf({ attrs }: Pick<Call, "attrs">): readonly Axis[] {
  const { strides, dilations, explicit_paddings: pads = [] } = attrs as Record<string, number[]>;
  const first = String(attrs.data_format).startsWith("NC") ? 2 : 1;
  const channels = first === 2 ? 1 : strides!.length - 1;
  return strides!.map((stride, axis) => ({
    taps: axis === 0 || axis === channels || attrs.padding === "SAME" ? undefined : axis - first,
    dilation: dilations![axis]!,
    stride,
    padding: (pads[2 * axis] ?? 0) + (pads[2 * axis + 1] ?? 0),
    isChannels: axis === channels,
  }));
}

/**
 * An unknown size counts only where a filter slides along it with too little padding. Mending the result keeps
 * Grappler from fusing the convolution, which an unknown batch size is not worth.
 */
function mayBeEmpty(axes: readonly Axis[], input: readonly number[], filter: readonly number[]): boolean {
  return (
    filter.includes(0) ||
    axes.some(({ taps, dilation, padding }, axis) => {
      const size = input[axis] ?? -1;
      if (taps === undefined) return size === 0;
      const count = filter[taps] ?? -1;
      return count === -1 || (size === -1 ? 1 : size) + padding <= (count - 1) * dilation;
    })
  );
}

/** Cuts the result down to the shape that it should have. */
export const emptyConvolution: Workaround = (call, inputs, emitter) => {
  const [input, filter] = [inputs[0]!, inputs[1]!];
  if (!ONE_DNN_DTYPES.includes(input.dtype)) return undefined;
  const axes = axesOfCall.get(call) ?? axesOf(call);
  axesOfCall.set(call, axes);
  if (!mayBeEmpty(axes, emitter.shapeOf(input) ?? [], emitter.shapeOf(filter) ?? [])) return undefined;

  type V = typeof input;
  const op = (name: string, ...args: (V | V[] | number | number[])[]) =>
    emitter.add(
      name,
      args.map((arg) => (typeof [arg].flat()[0] === "number" ? constant(emitter, arg) : (arg as V))),
    );
  const each = (pick: (axis: Axis) => number) => axes.map(pick);
  const result = emitter.add(call.def.name, inputs, call.attrs);
  // The filter's sizes, and then a 1.
  const [sizes, last] = [op("ConcatV2", [op("Shape", filter), constant(emitter, [1])], 0), axes.length];
  const gaps = op(
    "Sub",
    op(
      "GatherV2",
      sizes,
      each(({ taps }) => taps ?? last),
      0,
    ),
    1,
  );
  const reach = op(
    "Mul",
    gaps,
    each(({ dilation }) => dilation),
  );
  const padded = op(
    "AddV2",
    op("Shape", input),
    each(({ padding, stride }) => padding + stride - 1),
  );
  const places = op(
    "Maximum",
    op(
      "FloorDiv",
      op("Sub", padded, reach),
      each(({ stride }) => stride),
    ),
    0,
  );
  // Only a depthwise convolution multiplies the channels that it is given.
  const isDepthwise = call.def.name === "DepthwiseConv2dNative";
  const kept = isDepthwise
    ? places
    : op(
        "Pow",
        places,
        each(({ isChannels }) => Number(!isChannels)),
      );
  const shape = op(
    "Mul",
    kept,
    op(
      "GatherV2",
      sizes,
      each(({ isChannels }) => last - Number(isChannels)),
      0,
    ),
  );
  const elements = op("Slice", op("Reshape", result, [-1]), [0], op("Reshape", op("Prod", shape, 0), [1]));
  const mended = op("Reshape", elements, shape);
  return emitter.isEager
    ? ["Identity", [mended]]
    : ["EnsureShape", [mended], { shape: emitter.shapeOf(result) }];
};
