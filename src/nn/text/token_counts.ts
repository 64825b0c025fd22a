import { Buffer } from "node:buffer";
import { MutableTable } from "../../library/lookup/mutable_table.ts";
import { axesOf } from "../../library/operands.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type AnyTensor, examplesOf, valuesOf } from "./encoding.ts";
import type { TokenDType } from "./tokens.ts";

/** Counts the tokens of many batches, and the examples that have each. Call its methods inside a `tidy`. */
export class TokenCounts implements Disposable {
  readonly #uses: MutableTable;
  readonly #documents: MutableTable | undefined;
  #documentCount = 0;

  constructor(dtype: TokenDType, countsDocuments: boolean) {
    const table = () => new MutableTable(dtype, "int64", { default: 0n });
    this.#uses = table();
    this.#documents = countsDocuments ? table() : undefined;
  }

  add(batch: AnyTensor): void {
    increment(this.#uses, valuesOf(batch).reshape([-1]));
    if (!this.#documents) return;
    const { values, owners, shape } = examplesOf(batch);
    const [tokens, numbers] = raw.Unique(values, { out_idx: "int64" });
    const base = Math.max(tokens.size, 1);
    const [pairs] = raw.Unique(owners.mul(base).add(numbers));
    increment(this.#documents, tokens.gather(pairs.mod(base)));
    this.#documentCount += raw.Prod(raw.Pack([1, ...shape], { T: "int32" }), 0).item<number>();
  }

  /** The commonest tokens but those `without`. Of two that are as common, the greater is first, as in Keras. */
  commonest(most: number | undefined, without: Tensor): Tensor {
    this.#uses.remove(without);
    const [tokens, uses] = this.#uses.export();
    const counts = uses.data() as BigInt64Array;
    const keys = tokens.dtype === "string" ? tokens.byteStrings() : (tokens.data() as BigInt64Array);
    const order = axesOf(tokens.size).sort(
      (a, b) => Number(counts[b]! - counts[a]!) || compare(keys[b]!, keys[a]!),
    );
    return tokens.gather(Int32Array.from(order.slice(0, most)));
  }

  /** `log(1 + documents / (1 + documents with the token))`. */
  inverseFrequencies(tokens: Tensor): Tensor {
    const having = castTo(this.#documents!.lookup(tokens), "float64");
    return castTo(raw.Log1p(raw.RealDiv(this.#documentCount, having.add(1))), "float32");
  }

  [Symbol.dispose](): void {
    this.#uses.dispose();
    this.#documents?.dispose();
  }
}

function increment(table: MutableTable, occurrences: Tensor): void {
  const [tokens, , counts] = raw.UniqueWithCounts(occurrences, { out_idx: "int64" });
  table.insert(tokens, table.lookup(tokens).add(counts));
}

function compare(a: bigint | Uint8Array, b: bigint | Uint8Array): number {
  return typeof a === "bigint" ? Number(a - (b as bigint)) : Buffer.compare(a, b as Uint8Array);
}
