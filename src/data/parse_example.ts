import { invalid } from "../../ffi/error.ts";
import { checkPartialShape } from "../../meta/attrs.ts";
import { show } from "../../meta/show.ts";
import { checkChoice, checkOptions, refuseStray } from "../base/options.ts";
import type { MaybeRagged } from "../library/composite/ragged_tensor.ts";
import { raggedOf } from "../library/composite/rows.ts";
import { type SparseTensor, sparseOf } from "../library/composite/sparse_tensor.ts";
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
  /** Reads a list of any length as a SparseTensor, or a batch of them as a RaggedTensor. It takes no shape or default. */
  readonly kind?: "sparse" | "ragged";
  /** By default a scalar. A first size of `null` or -1 takes a list of any length. */
  readonly shape?: readonly (number | null)[];
  /** For an Example that lacks the feature, which is otherwise an error. It pads a batch of lists. */
  readonly default?: TensorLike | Operand;
}

/** The lists of one Example are not ragged, so there "ragged" gives a vector. */
type Parsed<F extends FeatureSpec> = F extends { kind: "sparse" }
  ? SparseTensor<F["dtype"]>
  : F extends { kind: "ragged" }
    ? MaybeRagged<F["dtype"]>
    : Tensor<F["dtype"]>;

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
  ...extra: []
): { -readonly [K in keyof F]: Parsed<F[K]> } & Disposable {
  refuseStray("run tf.parseExample", [serialized, features], extra);
  const attempt = "parse an Example";
  if (!isRecord(features) || Object.keys(features).length === 0)
    throw invalid(
      `Cannot ${attempt}: the features must be an object of { dtype, shape, default }, not ${show(features)}`,
    );
  const names = Object.keys(features);
  const attemptAt = (name: string) => `parse the feature ${show(name)}`;
  for (const name of names) checkFeature(attemptAt(name), features[name]!);
  const [dense, sparse, ragged] = [undefined, "sparse", "ragged"].map((kind) =>
    names.filter((name) => features[name]!.kind === kind),
  ) as [string[], string[], string[]];
  const dtypes = (keys: string[]) => keys.map((name) => features[name]!.dtype);
  return tidy(() => {
    const read = dense.map((name) => denseFeature(attemptAt(name), features[name]!));
    const strings = (value: unknown) => asTensor(value, attempt, "string");
    const input = strings(serialized);
    if (ragged.length > 0 && input.rank === null)
      throw invalid(
        `Cannot ${attempt}: a ragged feature needs to know if it is one record or a vector of them`,
      );
    const keys = [[], sparse, dense, ragged].map(strings);
    const parsed = raw.ParseExampleV2(
      input,
      ...keys,
      read.map(({ filler }) => filler),
      {
        num_sparse: sparse.length,
        sparse_types: dtypes(sparse),
        ragged_value_types: dtypes(ragged),
        ragged_split_types: ragged.map(() => "int64"),
        dense_shapes: read.map(({ shape }) => shape),
      },
    );
    const featureOf = (name: string): unknown => {
      const [s, r] = [sparse.indexOf(name), ragged.indexOf(name)];
      if (s >= 0)
        return sparseOf([parsed.sparse_indices[s]!, parsed.sparse_values[s]!, parsed.sparse_shapes[s]!]);
      if (r < 0) return parsed.dense_values[dense.indexOf(name)];
      return input.rank === 0
        ? parsed.ragged_values[r]
        : raggedOf(parsed.ragged_values[r]!, parsed.ragged_row_splits[r]!);
    };
    return group(Object.fromEntries(names.map((name) => [name, featureOf(name)])));
  }) as never;
}

function checkFeature(attempt: string, spec: FeatureSpec): void {
  checkOptions(attempt, spec, spec?.kind ? ["dtype", "kind"] : ["dtype", "kind", "shape", "default"]);
  checkChoice(attempt, "dtype", spec.dtype, DTYPES);
  if (spec.kind !== undefined) checkChoice(attempt, "kind", spec.kind, ["sparse", "ragged"]);
}

function denseFeature(attempt: string, spec: FeatureSpec): { shape: readonly number[]; filler: Tensor } {
  const { dtype } = spec;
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
