/**
 * Has a convolution pad its own input, which spares a copy of the image. Only as `SAME`: Grappler loses the
 * `explicit_paddings` of a depthwise convolution as it fuses one, and the process aborts.
 */

import type { PartialShape } from "../../../meta/op_def.ts";
import { encode, type NodeDef } from "../../../meta/protos/mod.ts";
import { decodeTensorProto } from "../../../meta/tensor_proto.ts";
import { attrValue } from "../edit.ts";
import { byName } from "../nodes.ts";
import { outputIndex, producerOf } from "../tensor_names.ts";
import { hasControlInputs } from "./body.ts";
import { isChannelsFirst } from "./channel_maps.ts";
import { floatsOf } from "./constants.ts";

const CONVOLUTION = /^(Conv2D|DepthwiseConv2dNative)$/;

/** Each convolution of an image that is padded as `SAME` would pad it takes the image. No node is removed. */
export function foldPads(
  nodes: readonly NodeDef[],
  shapes: ReadonlyMap<string, readonly PartialShape[]>,
): NodeDef[] {
  const known = byName(nodes);
  const producer = (input: string) => known.get(producerOf(input))!;
  const shapeOf = (input: string) => shapes.get(producerOf(input))?.[outputIndex(input)];
  return nodes.map((node) => {
    const { padding, strides, dilations } = node.attr;
    if (!CONVOLUTION.test(node.op) || isChannelsFirst(node)) return node;
    if (new TextDecoder().decode(padding?.s) !== "VALID" || dilations?.list?.i.some((rate) => rate > 1))
      return node;
    const pad = producer(node.input[0]!);
    if (!/^Pad(V2)?$/.test(pad.op) || hasControlInputs(pad)) return node;
    if (pad.op === "PadV2" && floatsOf(producer(pad.input[2]!))?.values[0] !== 0) return node;
    const [image, filter] = [shapeOf(pad.input[0]!), shapeOf(node.input[1]!)];
    if (image?.length !== 4 || filter?.length !== 4) return node;
    const same = [1, 2].flatMap((axis) =>
      samePadding(image[axis]!, filter[axis - 1]!, Number(strides?.list?.i[axis])),
    );
    if (`${integersOf(producer(pad.input[1]!))}` !== `${[0, 0, ...same, 0, 0]}`) return node;
    const input = node.input.with(0, pad.input[0]!);
    return { ...node, input, attr: { ...node.attr, padding: attrValue({ s: "SAME" }) } };
  });
}

/** What `SAME` adds before and after one axis, if that is known. */
function samePadding(size: number, window: number, stride: number): number[] {
  if (window < 1 || (size < 0 && stride !== 1)) return [];
  const total = Math.max(window - (size % stride || stride), 0);
  return [Math.floor(total / 2), Math.ceil(total / 2)];
}

function integersOf({ op, attr }: NodeDef): ArrayLike<number | bigint> | undefined {
  if (op !== "Const") return undefined;
  const { dtype, content } = decodeTensorProto(encode("TensorProto", attr.value!.tensor!));
  const { buffer } = content as Uint8Array;
  return dtype === "int32" ? new Int32Array(buffer) : new BigInt64Array(buffer);
}
