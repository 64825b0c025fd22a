/** Inputs that a model is likely to accept, from its signature alone. */
import { invalid } from "../../../ffi/error.ts";
import { DTYPES } from "../../../meta/dtypes.ts";
import { type Signature, type SignatureTensor, showName } from "../../model/signature.ts";
import { raw } from "../../ops/raw.ts";
import { tensor } from "../../tensor/mod.ts";
import type { Tensor } from "../../tensor/tensor.ts";

/** What to put where the signature is silent. */
export interface Guess {
  /** An unknown first size. */
  readonly batch: number;
  /** Any other unknown size. */
  readonly size: number;
  readonly integer: number;
  readonly text: string | Uint8Array;
}

/** The guesses to try in turn. 1 is an id that is not padding, and a serialized `example` is the likeliest text. */
export function guesses(batch: number, example?: Uint8Array): Guess[] {
  return [32, 8, 1, 224].flatMap((size) => [
    { batch, size, integer: 1, text: example ?? "the" },
    { batch, size, integer: 0, text: example ? "the" : "" },
  ]);
}

/** A tensor for each input that has no default and is not among those `given`. */
export function madeUpInputs(
  { inputs }: Signature,
  guess: Guess,
  given: Readonly<Record<string, Tensor>>,
): Record<string, Tensor> {
  const missing = Object.entries(inputs).filter(
    ([name, spec]) => !spec.optional && !Object.hasOwn(given, name),
  );
  return Object.fromEntries(missing.map(([name, spec]) => [name, madeUp(name, spec, guess)]));
}

function madeUp(name: string, { dtype, shape }: SignatureTensor, guess: Guess): Tensor {
  const sizes = (shape ?? [null]).map((size, axis) => size ?? (axis === 0 ? guess.batch : guess.size));
  const dims = tensor(sizes, { dtype: "int64" });
  switch (DTYPES[dtype].kind) {
    case "opaque":
      throw invalid(`Cannot make up input ${showName(name)}: it is a ${dtype} handle`);
    case "string":
      return raw.Fill(dims, tensor([guess.text], { dtype: "string", shape: [] }));
    case "bool":
      return raw.Fill(dims, tensor(true));
    case "int":
      return raw.Fill(dims, tensor(guess.integer, { dtype }));
    default:
      return raw.Cast(raw.StatelessRandomUniform(dims, tensor([1n, 2n]), { dtype: "float32" }), {
        DstT: dtype,
      });
  }
}
