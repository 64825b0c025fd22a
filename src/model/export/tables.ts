/** Saves a table that was made with raw ops, by what it holds now. */
import { TensorFlowError } from "../../../ffi/error.ts";
import type { DType } from "../../../meta/dtypes.ts";
import { raw } from "../../ops/raw.ts";
import { tensor } from "../../tensor/create.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { ResourceOrigin } from "../origins.ts";

const KEYS: readonly DType[] = ["string", "int64", "int32"];
const VALUES: readonly DType[] = ["int64", "int32", "float32", "float64", "string", "bool"];

export function tableContents(handle: Tensor): ResourceOrigin {
  const [key_dtype, value_dtype] = dtypesOf(handle);
  const exported = raw.LookupTableExportV2(handle, { Tkeys: key_dtype, Tvalues: value_dtype });
  const [keys, values] = exported as unknown as [Tensor, Tensor];
  if (keys.rank !== 1) throw unsupported("a dense hash table");
  const isFixed =
    failureOf(() => raw.LookupTableRemoveV2(handle, empty(key_dtype)))?.code === "UNIMPLEMENTED";
  const attrs = { key_dtype, value_dtype };
  const value_shape = values.shape.slice(1);
  return {
    kind: "resource",
    create() {
      if (isFixed) return raw.HashTableV2(attrs);
      if (value_shape.length === 0) return raw.MutableHashTableV2(attrs);
      return raw.MutableHashTableOfTensorsV2({ ...attrs, value_shape });
    },
    initialize: (table) => void raw.LookupTableImportV2(table, keys, values),
  };
}

/** A handle does not tell its dtypes. An export with the wrong ones aborts, but a lookup checks them first. */
function dtypesOf(handle: Tensor): [DType, DType] {
  const notTable = failureOf(() => raw.LookupTableSizeV2(handle));
  if (notTable) throw unsupported("a resource that is neither a tf.Variable nor a table", notTable);
  for (const key of KEYS) {
    for (const value of VALUES) {
      const failure = failureOf(() => raw.LookupTableFindV2(handle, empty(key), empty(value)));
      if (!failure?.message.includes("Signature mismatch")) return [key, value];
    }
  }
  throw unsupported("a table whose values are not numbers, booleans or strings");
}

function empty(dtype: DType): Tensor {
  return tensor([], { dtype });
}

function failureOf(run: () => unknown): TensorFlowError | undefined {
  try {
    run();
    return undefined;
  } catch (error) {
    if (error instanceof TensorFlowError) return error;
    throw error;
  }
}

function unsupported(what: string, cause?: unknown): TensorFlowError {
  return new TensorFlowError(
    "UNIMPLEMENTED",
    `Cannot save a model: it captures ${what}. Keep state in a tf.Variable, a HashTableV2 or a MutableHashTableV2`,
    { cause },
  );
}
