/** A call's inputs as rows that can be joined to those of other calls. */
import { Buffer } from "node:buffer";
import { DTYPES } from "../../meta/dtypes.ts";
import type { TensorData } from "../../meta/op_def.ts";
import type { ModelInputs } from "../model/model.ts";
import { toFeed } from "../model/run/feeds.ts";
import type { ModelSignature, NamedTensor } from "../model/signature.ts";
import { tensorFromData } from "../tensor/create.ts";
import { AS_TENSOR, Operand } from "../tensor/operand.ts";
import { isRecord } from "../tensor/structure.ts";
import { dataOf, type Tensor } from "../tensor/tensor.ts";

/** A copy of one call's inputs, in the order of the signature's. */
export interface Rows {
  readonly count: number;
  /** Equal for calls that can be joined: it has the shape of a row of each input. */
  readonly key: string;
  readonly parts: readonly (TensorData | undefined)[];
}

/** The part of a sparse or ragged tensor. Its first axis does not count rows. */
const PART = /\.(\d+|indices|values)$/;

/** Whether every input and output has a row for each example, as far as the shapes tell. */
export function hasRows({ inputs, outputs, targets }: ModelSignature): boolean {
  const isRowwise = ({ name, dtype, shape }: NamedTensor) =>
    shape?.[0] === -1 && DTYPES[dtype].kind !== "opaque" && !PART.test(name);
  const isOpen = (ports: readonly NamedTensor[]) => ports.some(({ shape }) => shape?.includes(-1, 1));
  // An open size that no input sets is padding to the longest row, which would depend on the batch.
  const isPadded = isOpen(outputs) && !isOpen(inputs);
  return inputs.length > 0 && targets.length === 0 && [...inputs, ...outputs].every(isRowwise) && !isPadded;
}

/** `undefined` for a call that must run alone, as a wrong one does to get the model's own error. */
export function rowsOf(inputs: ModelInputs, { inputs: ports }: ModelSignature): Rows | undefined {
  if (!isRecord(inputs)) return undefined;
  const parts: (TensorData | undefined)[] = [];
  let [count, key, unread] = [0, "", Object.keys(inputs).length];
  try {
    for (const port of ports) {
      const part = Object.hasOwn(inputs, port.name) ? copyOf(inputs[port.name], port) : undefined;
      parts.push(part);
      key += part ? ";" : "-";
      if (!part) continue;
      const { shape } = part;
      count ||= shape[0]!;
      if (shape[0] !== count || count === 0) return undefined;
      for (let axis = 1; axis < shape.length; axis++) key += `${shape[axis]},`;
      unread--;
    }
    return count > 0 && unread === 0 ? { count, parts, key } : undefined;
  } catch {
    return undefined;
  }
}

/** The caller may dispose or overwrite its inputs as soon as it has called. */
function copyOf(value: unknown, port: NamedTensor): TensorData {
  const feed = toFeed(value, port);
  if (feed instanceof Operand) {
    using tensor = feed[AS_TENSOR](false);
    return dataOf(tensor);
  }
  const { dtype, shape, content } = feed;
  if (Array.isArray(content)) return { dtype, shape, content: content.map((bytes) => new Uint8Array(bytes)) };
  return Array.isArray(value) ? feed : { dtype, shape, content: (content as Uint8Array).slice() };
}

/** New tensors, by input name, with the rows of each call in turn. */
export function joinRows(calls: readonly Rows[], { inputs: ports }: ModelSignature): Record<string, Tensor> {
  const count = calls.reduce((sum, call) => sum + call.count, 0);
  const joined = ports.flatMap(({ name, dtype }, i) => {
    const first = calls[0]!.parts[i];
    if (!first) return [];
    const contents = calls.map((call) => call.parts[i]!.content);
    const content =
      calls.length === 1
        ? first.content
        : dtype === "string"
          ? (contents.flat() as Uint8Array[])
          : Buffer.concat(contents as Uint8Array[]);
    return [[name, tensorFromData({ dtype, shape: first.shape.with(0, count), content })] as const];
  });
  return Object.fromEntries(joined);
}
