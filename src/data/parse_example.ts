import { invalid } from "../../ffi/error.ts";
import { checkPartialShape } from "../../meta/attrs.ts";
import { show } from "../../meta/show.ts";
import { checkChoice, checkOptions } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import { asTensor } from "../tensor/convert.ts";
import type { Operand } from "../tensor/operand.ts";
import { group, tidy } from "../tensor/scope.ts";
import { isRecord } from "../tensor/structure.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { TensorLike } from "../tensor/values.ts";

const DTYPES = ["float32", "int64", "string"] as const;

/** How `parseExample` reads one feature. */
export interface FeatureSpec {
  readonly dtype: "float32" | "int64" | "string";
  /** By default a scalar. A first size of `null` or -1 takes a list of any length. */
  readonly shape?: readonly (number | null)[];
  /** For an Example that lacks the feature, which is otherwise an error. It pads a batch of lists. */
  readonly default?: TensorLike | Operand;
}

/**
 * Parses a serialized `Example`, or a vector of them, into tensors. It works inside `Dataset.map`.
 *
 * @example
 * ```ts
 * const record = tf.encodeExample({ id: [7n] });
 * using example = tf.parseExample(record, { id: { dtype: "int64" }, age: { dtype: "float32", default: 0 } });
 * example.id.item(); // 7n
 * ```
 */
export function parseExample<const F extends Readonly<Record<string, FeatureSpec>>>(
  serialized: Operand | Uint8Array | readonly Uint8Array[],
  features: F,
): { -readonly [K in keyof F]: Tensor<F[K]["dtype"]> } & Disposable {
  const attempt = "parse an Example";
  if (!isRecord(features) || Object.keys(features).length === 0)
    throw invalid(
      `Cannot ${attempt}: the features must be an object of { dtype, shape, default }, not ${show(features)}`,
    );
  const names = Object.keys(features);
  return tidy(() => {
    const read = names.map((name) => denseFeature(`parse the feature ${show(name)}`, features[name]!));
    const none = asTensor([], attempt, "string");
    const input = asTensor(serialized, attempt, "string");
    const { dense_values } = raw.ParseExampleV2(
      input,
      none,
      none,
      names,
      none,
      read.map(({ filler }) => filler),
      {
        num_sparse: 0,
        sparse_types: [],
        ragged_value_types: [],
        ragged_split_types: [],
        dense_shapes: read.map(({ shape }) => shape),
      },
    );
    return group(Object.fromEntries(names.map((name, i) => [name, dense_values[i]])));
  }) as never;
}

function denseFeature(attempt: string, spec: FeatureSpec): { shape: readonly number[]; filler: Tensor } {
  checkOptions(attempt, spec, ["dtype", "shape", "default"]);
  const dtype = checkChoice(attempt, "dtype", spec.dtype, DTYPES);
  const refuse = (problem: string): never => {
    throw invalid(`Cannot ${attempt}: the shape ${problem}`);
  };
  const shape = checkPartialShape(spec.shape ?? [], refuse)!;
  if (shape.includes(-1, 1)) refuse("may have an unknown size only on its first axis");
  const isList = shape[0] === -1;
  const zero = dtype === "string" ? "" : 0;
  // An empty default is how the op is told that a feature is required.
  const filler = asTensor(spec.default ?? (isList ? zero : []), attempt, dtype);
  if (filler.dtype !== dtype)
    throw invalid(`Cannot ${attempt}: the default is ${filler.dtype}, not ${dtype}`);
  if (isList || spec.default === undefined || shape.length === 0) return { shape, filler };
  return { shape, filler: filler.rank === 0 ? raw.Fill(shape, filler) : raw.Reshape(filler, shape) };
}
