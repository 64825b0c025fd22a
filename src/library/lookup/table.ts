import { TensorFlowError } from "../../../ffi/error.ts";
import { refuseStray } from "../../base/options.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import { outsideTidy } from "../../tensor/scope.ts";
import { isEager, partialShapeOf } from "../../tensor/tensor.ts";
import type { HasVariables } from "../../variable/stateful.ts";
import type { Variable } from "../../variable/variable.ts";
import type { RaggedTensor } from "../composite/ragged_tensor.ts";
import { flatValuesOf, withFlat } from "../composite/rows.ts";
import { running } from "../composite/running.ts";
import { SparseTensor, withShape } from "../composite/sparse_tensor.ts";
import { refuse } from "../define.ts";
import { tensorOf } from "../operands.ts";
import { raggedArgument } from "../ragged/constant.ts";
import type { DType, Input, Results, Tensor } from "../types.ts";

/** What a table's keys may be. */
export type KeyDType = "string" | "int32" | "int64";

/** A new table's resource, and what it gives for a key that it lacks. */
export interface TableParts {
  readonly keyDtype: DType;
  readonly handle: Tensor;
  readonly fallback: Tensor;
}

/** What all tables share. Their entries live in TensorFlow, so lookups work in compiled functions and saved models. */
export abstract class Table<K extends KeyDType = KeyDType, V extends DType = DType>
  implements HasVariables, Disposable
{
  readonly keyDtype: K;
  readonly valueDtype: V;
  /** The shape of the value for one key. */
  readonly valueShape: readonly number[];
  readonly #name: string;
  readonly #handle: Tensor;
  readonly #fallback: Tensor;

  /** `create` runs at once, even inside a compiled function, and no `tidy` frees the table. */
  protected constructor(name: string, create: () => TableParts, options: object, known: string[]) {
    const parts = outsideTidy(() =>
      eagerly(() => running<TableParts>(`new tf.lookup.${name}`, create, options, known)),
    );
    this.#name = name;
    this.#handle = parts.handle;
    this.#fallback = parts.fallback;
    this.keyDtype = parts.keyDtype as K;
    this.valueDtype = parts.fallback.dtype as V;
    this.valueShape = parts.fallback.shape;
  }

  /** The resource tensor that the `LookupTable` ops take. It belongs to the table. */
  get handle(): Tensor<"resource"> {
    if (!this.disposed) return this.#handle as Tensor<"resource">;
    throw new TensorFlowError("FAILED_PRECONDITION", `Cannot use this ${this.#name}: it has been disposed`);
  }

  /** Whether `dispose` has been called. */
  get disposed(): boolean {
    return this.#handle.disposed;
  }

  /** The value for each key. Sparse and ragged keys give a result of their kind. */
  lookup(keys: SparseTensor): SparseTensor<V>;
  lookup(keys: RaggedTensor): RaggedTensor<V>;
  lookup(keys: Input): Tensor<V>;
  lookup(keys: unknown, ...extra: []): unknown {
    refuseStray("run Table.lookup", [keys], extra);
    return this.asMethod("lookup", () => {
      const find = (dense: unknown) => this.find(this.keysOf(dense));
      if (keys instanceof SparseTensor) return keys.withValues(find(keys.values));
      const x = raggedArgument(keys, this.keyDtype);
      return withFlat(x, find(flatValuesOf(x)));
    });
  }

  /** The number of entries, as a scalar tensor. */
  size(): Tensor<"int64"> {
    return this.asMethod("size", () => raw.LookupTableSizeV2(this.handle));
  }

  /** All its keys and their values, in no particular order. */
  export(): Results<[keys: Tensor<K>, values: Tensor<V>]> {
    return this.asMethod("export", () =>
      raw.LookupTableExportV2(this.handle, { Tkeys: this.keyDtype, Tvalues: this.valueDtype }),
    );
  }

  /** It has none. The method lets a table stand wherever a Module may. */
  namedVariables(): Map<string, Variable> {
    return new Map();
  }

  /** Frees the entries, once no compiled function holds them. */
  dispose(): void {
    this.#handle.dispose();
    this.#fallback.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  protected asMethod<T>(method: string, body: () => unknown): T {
    return running(`${this.#name}.${method}`, body);
  }

  protected find(keys: Tensor): Tensor {
    const shape = partialShapeOf(keys);
    return withShape(
      raw.LookupTableFindV2(this.handle, keys, this.#fallback),
      shape && [...shape, ...this.valueShape],
    );
  }

  protected keysOf(given: unknown): Tensor {
    const keys = tensorOf(given, this.keyDtype);
    if (keys.dtype === "int32" && this.keyDtype === "int64") return castTo(keys, "int64");
    return keys.dtype === this.keyDtype ? keys : refuse(`its keys are ${this.keyDtype}, not ${keys.dtype}`);
  }
}

/** A value that must exist when the table is made. */
export function knownNow(x: Tensor, name: string): Tensor {
  return isEager(x)
    ? x
    : refuse(`${name} cannot come from the function being traced. Make the table outside it`);
}

/** What a missing key gives: by default -1, "" or false. */
export function fallbackOf(given: unknown, dtype: DType): Tensor {
  const fallback = knownNow(
    tensorOf(given ?? (dtype === "string" ? "" : dtype === "bool" ? false : -1), dtype),
    "the default",
  );
  return fallback.dtype === dtype
    ? fallback
    : refuse(`the default is ${fallback.dtype}, but the values are ${dtype}`);
}
