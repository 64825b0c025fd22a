/** An array in a model's file, which is read only once it is known to fit. */
import { cannot } from "../../../../../ffi/error.ts";
import type { TensorData } from "../../../../../meta/op_def.ts";

export interface StoredWeight {
  /** As the file calls it. */
  readonly name: string;
  readonly shape: readonly number[];
  read(): TensorData;
}

/** The most bytes in a model's weights, as its file or its configuration declares them. */
const MAX_BYTES = 2 ** 31 - 1;

export function checkWeightBytes(file: string, bytes: number): void {
  if (bytes <= MAX_BYTES) return;
  const reason = `it declares weights of ${bytes} bytes or more, and the limit is 2 GiB`;
  throw cannot(`load ${file}`, reason, { code: "RESOURCE_EXHAUSTED" });
}
