/** Ops that scale and shift each channel by constants, read as `x * scale + shift`. */

import type { NodeDef } from "../../../meta/protos/mod.ts";
import { elementCount } from "../../tensor/values.ts";
import type { Constant } from "./constants.ts";

/** Where the channels of a layer's output are. */
export interface Layout {
  readonly rank: number;
  readonly axis: number;
  readonly channels: number;
}

export type ChannelMap = (channel: number) => readonly [scale: number, shift: number];

const DEFAULT_EPSILON = 1e-4;

export function isChannelsFirst(node: NodeDef): boolean {
  return new TextDecoder().decode(node.attr.data_format?.s).startsWith("NC");
}

/** What `node` does to its input number `position`, given its other inputs, if it is such an op. */
export function channelMapOf(
  node: NodeDef,
  { position, operands, layout }: { position: number; operands: readonly Constant[]; layout: Layout },
): ChannelMap | undefined {
  if (node.op === "Identity") return () => [1, 0];
  if (/^(BiasAdd|FusedBatchNorm(V2|V3)?)$/.test(node.op)) {
    const axis = isChannelsFirst(node) ? 1 : layout.rank - 1;
    const areVectors = operands.every(({ shape }) => shape.length === 1 && shape[0] === layout.channels);
    if (position !== 0 || axis !== layout.axis || !areVectors || operands.length === 0) return undefined;
    return node.op === "BiasAdd" ? (c) => [1, operands[0]!.values[c]!] : batchNorm(node, operands);
  }

  const [operand] = operands;
  if (!operand || !isPerChannel(operand.shape, layout)) return undefined;
  const k = (c: number): number => operand.values[c % operand.values.length]!;
  switch (node.op) {
    case "Add":
    case "AddV2":
      return (c) => [1, k(c)];
    case "Sub":
      return position === 0 ? (c) => [1, -k(c)] : (c) => [-1, k(c)];
    case "Mul":
      return (c) => [k(c), 0];
    case "Div":
    case "RealDiv":
      return position === 0 ? (c) => [1 / k(c), 0] : undefined;
    default:
      return undefined;
  }
}

function batchNorm(
  { attr }: NodeDef,
  [gamma, beta, mean, variance]: readonly Constant[],
): ChannelMap | undefined {
  // Training is the default.
  if (attr.is_training?.b !== false || !variance || attr.epsilon?.placeholder) return undefined;
  const epsilon = attr.epsilon?.f ?? DEFAULT_EPSILON;
  return (c) => {
    const scale = gamma!.values[c]! / Math.sqrt(variance.values[c]! + epsilon);
    return [scale, beta!.values[c]! - mean!.values[c]! * scale];
  };
}

/** Whether an operand of this shape varies along the channels at most, and leaves the output's shape alone. */
function isPerChannel(shape: readonly number[], { rank, axis, channels }: Layout): boolean {
  if (shape.length > rank) return false;
  return (
    elementCount(shape) === 1 || (elementCount(shape) === channels && shape.at(axis - rank) === channels)
  );
}
