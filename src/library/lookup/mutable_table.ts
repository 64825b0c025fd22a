import { showShape } from "../../../meta/show.ts";
import { refuseStray } from "../../base/options.ts";
import { raw } from "../../ops/raw.ts";
import { compatibleShapes } from "../../tensor/convert.ts";
import { checkDType } from "../../tensor/create.ts";
import { partialShapeOf } from "../../tensor/tensor.ts";
import { NAMED_TABLES, type SavedTable } from "../../variable/stateful.ts";
import { refuse } from "../define.ts";
import { checkRank, oneOf, tensorOf } from "../operands.ts";
import type { DType, Input, Tensor } from "../types.ts";
import { fallbackOf, type KeyDType, Table } from "./table.ts";

/**
 * A table whose entries can change, eagerly or in a compiled function. Checkpoints save and restore them.
 *
 * @example
 * ```ts
 * using counts = new tf.lookup.MutableTable("string", "int32", { default: 0 });
 * counts.insert(["a"], [2]);
 * counts.lookup(["a", "b"]).toArray(); // [2, 0]
 * ```
 */
export class MutableTable<K extends KeyDType = KeyDType, V extends DType = DType> extends Table<K, V> {
  /** A missing key gives `default`: unless it is set, -1, "" or false. If it is a vector, so is each value. */
  constructor(keyDtype: K, valueDtype: V, options: { default?: Input<V> } = {}) {
    const create = () => {
      const attrs = {
        key_dtype: oneOf("keyDtype", keyDtype, ["string", "int32", "int64"]),
        value_dtype: checkDType(valueDtype),
      };
      const fallback = fallbackOf(options.default, valueDtype);
      checkRank(fallback, "the default", 0, 1);
      const handle =
        fallback.rank === 0
          ? raw.AnonymousMutableHashTable(attrs)
          : raw.AnonymousMutableHashTableOfTensors({ ...attrs, value_shape: fallback.shape });
      return { keyDtype, handle, fallback };
    };
    super("MutableTable", create, options, ["default"]);
  }

  /** Adds entries, or gives new values to keys that it has. */
  insert(keys: Input, values: Input<V>, ...extra: []): void {
    refuseStray("run MutableTable.insert", [keys, values], extra);
    this.asMethod("insert", () => raw.LookupTableInsertV2(this.handle, ...this.#entries(keys, values)));
  }

  /** Removes the entries for those of `keys` that it has. */
  remove(keys: Input, ...extra: []): void {
    refuseStray("run MutableTable.remove", [keys], extra);
    this.asMethod("remove", () => raw.LookupTableRemoveV2(this.handle, raw.Reshape(this.keysOf(keys), [-1])));
  }

  /** Replaces all its entries, as with what `export` gave. */
  import(keys: Input, values: Input<V>, ...extra: []): void {
    refuseStray("run MutableTable.import", [keys, values], extra);
    this.asMethod("import", () => raw.LookupTableImportV2(this.handle, ...this.#entries(keys, values)));
  }

  /** @internal */
  [NAMED_TABLES](): [string, SavedTable][] {
    return [["", this as unknown as SavedTable]];
  }

  #entries(givenKeys: unknown, givenValues: unknown): Tensor[] {
    const [keys, values] = [this.keysOf(givenKeys), tensorOf(givenValues, this.valueDtype)];
    if (values.dtype !== this.valueDtype) refuse(`its values are ${this.valueDtype}, not ${values.dtype}`);
    const wanted = partialShapeOf(keys)?.concat(this.valueShape) ?? null;
    if (keys.size !== 0 && !compatibleShapes(wanted, partialShapeOf(values)))
      refuse(
        `for these keys the values must have shape ${showShape(wanted)}, not ${showShape(values.shape)}`,
      );
    return [raw.Reshape(keys, [-1]), raw.Reshape(values, [-1, ...this.valueShape])];
  }
}
