/** Reads `--input name=value` at the dtype that a signature declares. */
import { restate, TensorFlowError } from "../../ffi/error.ts";
import { DTYPES } from "../../meta/dtypes.ts";
import { show } from "../../meta/show.ts";
import { didYouMean } from "../../meta/suggest.ts";
import { type Signature, type SignatureTensor, type Tensor, tensor } from "../../mod.ts";
import { UsageError } from "./command.ts";
import { parseInput } from "./inputs.ts";

/** Each text is `name=value`, or just the value where the signature has one input. */
export function parseModelInputs(texts: readonly string[], { inputs }: Signature): Record<string, Tensor> {
  const tensors = new Map<string, Tensor>();
  for (const text of texts) {
    const [name, value] = splitNamed(text, Object.keys(inputs));
    if (tensors.has(name)) throw new UsageError(`Input ${show(name)} is given twice.`);
    tensors.set(name, read(value, name, inputs[name]!));
  }
  return Object.fromEntries(tensors);
}

/** Names and values may both hold "=", so the known names decide where to split. */
function splitNamed(text: string, names: readonly string[]): [name: string, value: string] {
  const spellings = [
    ...names.map((name) => [name, `${name}=`] as const).sort(([a], [b]) => b.length - a.length),
    ...names.map((name) => [name, `${name}:0=`] as const),
  ];
  const [name, prefix] = spellings.find(([, prefix]) => text.startsWith(prefix)) ?? [];
  if (name !== undefined) return [name, text.slice(prefix!.length)];
  const choices = names.length > 0 ? `The inputs are ${names.map(show).join(", ")}` : "It takes none";
  const unknown = /^([\w./:-]+)=/.exec(text)?.[1];
  if (unknown !== undefined) {
    const message = `Cannot run the model: it has no input ${show(unknown)}.${didYouMean(unknown, names)} ${choices}`;
    throw new TensorFlowError("INVALID_ARGUMENT", message);
  }
  if (names.length !== 1) throw new UsageError(`--input takes name=value, not ${show(text)}. ${choices}.`);
  return [names[0]!, text];
}

function read(text: string, name: string, spec: SignatureTensor): Tensor {
  try {
    return fit(parseInput(text, { name, dtype: spec.dtype, isExact: true }) as Tensor, spec);
  } catch (cause) {
    if (cause instanceof TensorFlowError && cause.attempt?.startsWith("read")) throw cause;
    throw restate(cause, `read input ${name} as ${spec.dtype}`);
  }
}

/** Mends what a command line cannot easily say. Whatever else is wrong, the model refuses. */
function fit(x: Tensor, { dtype, shape }: SignatureTensor): Tensor {
  const isReal = (kind: string) => kind === "int" || kind === "float";
  // NumPy saves float64 and int64 unless it is told otherwise. A value that does not fit is an error.
  if (x.dtype !== dtype && isReal(DTYPES[x.dtype].kind) && isReal(DTYPES[dtype].kind)) {
    return tensor(x.data(), { dtype, shape: x.shape });
  }
  if (!shape || shape.length === x.rank) return x;
  // A word or a file is a batch of one, and [] is a batch of none.
  if (x.dtype === "string" && x.rank === 0) return x.reshape(shape.map(() => 1));
  const isEmptyBatch = x.rank === 1 && x.size === 0 && shape[0] === null;
  return isEmptyBatch ? x.reshape(shape.map((size) => size ?? 0)) : x;
}
