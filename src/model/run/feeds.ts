/** Checks a value against a signature's input, as `TF_SessionRun` does not. */

import { Buffer } from "node:buffer";
import type { PartialShape, TensorData } from "../../../meta/op_def.ts";
import { showShape } from "../../../meta/show.ts";
import { encodeTensorProto } from "../../../meta/tensor_proto.ts";
import { toData } from "../../tensor/create.ts";
import { ValueError } from "../../tensor/flatten.ts";
import { Operand } from "../../tensor/operand.ts";
import { dataOf, isEager, Tensor } from "../../tensor/tensor.ts";
import { elementCount, isTypedArray } from "../../tensor/values.ts";
import type { NamedTensor } from "../signature.ts";
import type { Feed } from "./runner.ts";

/** Throws a `ValueError`. */
export function toFeed(value: unknown, port: NamedTensor): Feed {
  const feed = value instanceof Operand ? value : convert(value, port);
  if (feed.dtype !== port.dtype)
    throw new ValueError(`it is ${feed.dtype}, and must be ${port.dtype}. Cast it first`);
  if (port.shape !== null && !fits(feed.shape, port.shape))
    throw new ValueError(`it has shape ${showShape(feed.shape)}, and must have ${showShape(port.shape)}`);
  return feed;
}

/** Whether two feeds of one dtype are known to differ. A symbolic one has no values to compare. */
export function differ(a: Feed, b: Feed): boolean {
  if (a === b) return false;
  const [x, y] = [a, b].map((feed) => (feed instanceof Tensor && isEager(feed) ? dataOf(feed) : feed));
  if (x instanceof Operand || y instanceof Operand) return false;
  return Buffer.compare(encodeTensorProto(x!), encodeTensorProto(y!)) !== 0;
}

function fits(shape: readonly number[], wanted: readonly number[]): boolean {
  if (shape.length !== wanted.length) return false;
  for (let axis = 0; axis < shape.length; axis++) {
    if (shape[axis] !== wanted[axis] && wanted[axis]! >= 0 && shape[axis]! >= 0) return false;
  }
  return true;
}

function convert(value: unknown, { dtype, shape }: NamedTensor): TensorData {
  const data = toData(value, { dtype });
  // Neither a typed array nor [] can show its shape.
  const isFlat = isTypedArray(value) || (Array.isArray(value) && value.length === 0);
  if (!isFlat || shape === null || fits(data.shape, shape)) return data;
  return { dtype, shape: onlyReading(elementCount(data.shape), shape), content: data.content };
}

/** The one shape of `count` elements that `wanted` allows. */
function onlyReading(count: number, wanted: NonNullable<PartialShape>): number[] {
  let [known, unknowns] = [1, 0];
  for (const size of wanted) {
    if (size < 0) unknowns++;
    else known *= size;
  }
  const rest = count / known;
  if (unknowns === 0 ? count !== known : !Number.isInteger(rest))
    throw new ValueError(`it is a flat array of ${count}, which does not fit shape ${showShape(wanted)}`);
  if (unknowns > 1 && rest !== 1) {
    throw new ValueError(
      `it is a flat array of ${count}, which fits shape ${showShape(wanted)} in several ways. Use tf.tensor(values, { shape })`,
    );
  }
  return wanted.map((size) => (size < 0 ? rest : size));
}
