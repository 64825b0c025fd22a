/** Calls that work, from a conformance corpus, to make mistakes in. */
import { Buffer } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import * as tf from "../../mod.ts";
import { type Operand, sizeOf, type Trial } from "./trial.ts";

interface Stored {
  dtype: tf.DType;
  shape: number[];
  b64: string;
  strings?: string[];
}

const LARGEST = 2000;

function operandOf({ dtype, shape, b64, strings }: Stored): Operand {
  if (strings) return { dtype, shape, values: strings.map(atob) };
  using x = tf.fromBytes(Buffer.from(b64, "base64"), { dtype, shape });
  return { dtype, shape, values: Array.from(x.data() as ArrayLike<number>, Number) };
}

/** Gives each op's calls. An op that reads files has none, so that it sees only the sweep's own names. */
export function openCorpus(path: string): (op: string) => Trial[] {
  const lines = existsSync(path) ? readFileSync(path, "latin1").split("\n") : [];
  const byOp = Map.groupBy(lines, (line) => /"op": ?"(\w+)"/.exec(line)?.[1]);
  return (op) =>
    (/File|Vocab|Proto/.test(op) ? [] : (byOp.get(op) ?? [])).flatMap((line) => {
      const stored: { inputs: Record<string, Stored | Stored[]>; attrs: Trial["attrs"] } = JSON.parse(line);
      const tensors = Object.values(stored.inputs).flat();
      if (tensors.some(({ shape }) => sizeOf(shape) > LARGEST)) return [];
      const inputs = Object.entries(stored.inputs).map(([name, arg]) => [
        name,
        Array.isArray(arg) ? arg.map(operandOf) : operandOf(arg),
      ]);
      return [{ op, inputs: Object.fromEntries(inputs), attrs: stored.attrs }];
    });
}
