import { invalid, restate } from "../../../ffi/error.ts";
import { currentBuilder } from "../../graph/builder.ts";
import type { RaggedTensor } from "../../library/composite/ragged_tensor.ts";
import type { SparseTensor } from "../../library/composite/sparse_tensor.ts";
import type { Input } from "../../ops/types.ts";
import { Composite } from "../../tensor/composite.ts";
import { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";

/** What a preprocessing layer takes: a tensor, which may be ragged or sparse. */
export type Features = Input | RaggedTensor | SparseTensor;

/** What a layer learns from: all the examples at once, or a Dataset or other iterable of batches. */
export type AdaptData = Features | Iterable<unknown>;

/** Visits each batch in a `tidy` of its own. Of a Dataset's `[inputs, labels]` it visits the inputs. */
export function forEachBatch(attempt: string, data: AdaptData, visit: (batch: unknown) => void): void {
  if (currentBuilder())
    throw invalid(`Cannot ${attempt}: it reads its data at once, so not in a compiled function`);
  const batches = (isOneBatch(data) ? [data] : (data as Iterable<unknown>))[Symbol.iterator]();
  const visitNext = (): boolean => {
    const { done, value } = batches.next();
    const isLabelled = Array.isArray(value) && Symbol.dispose in value;
    if (!done) visit(isLabelled ? value[0] : value);
    return !done;
  };
  try {
    while (tidy(visitNext));
  } catch (error) {
    throw restate(error, attempt);
  } finally {
    batches.return?.();
  }
}

function isOneBatch(data: unknown): boolean {
  if (typeof data !== "object" || data === null || !(Symbol.iterator in data)) return true;
  return (
    Array.isArray(data) || ArrayBuffer.isView(data) || data instanceof Operand || data instanceof Composite
  );
}
