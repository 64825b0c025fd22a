/** `tf.train.Example` and `SequenceExample`, as plain objects. */
import { invalid } from "../../../ffi/error.ts";
import { decode, encode, type Features, type Init } from "../../../meta/protos/mod.ts";
import { show } from "../../../meta/show.ts";
import { checkOptions, refuseOptions } from "../../base/options.ts";
import { type FeatureInput, type FeatureValues, fromFeature, toFeature } from "./feature.ts";

/** A SequenceExample: features of the whole, and lists that have one feature for each step. */
export interface SequenceExample<Value = FeatureValues> {
  context: Record<string, Value>;
  featureLists: Record<string, readonly Value[]>;
}

/**
 * Serializes features as an Example. Integers must be bigints: a number is stored as a float32. A feature
 * that is undefined is left out.
 *
 * @example
 * ```ts
 * const record = tf.encodeExample({ id: 7n, name: "a", scores: [0.5, 2] });
 * console.log(tf.decodeExample(record).id); // BigInt64Array [7n]
 * ```
 */
export function encodeExample(
  features: Readonly<Record<string, FeatureInput | undefined>>,
  ...extra: []
): Uint8Array {
  refuseOptions("encode an Example", features, extra);
  return encode("Example", { features: toFeatures(features, "an Example") });
}

/** Reads an Example. Every feature is a list, which `encodeExample` takes back. Damage is `DATA_LOSS`. */
export function decodeExample(record: Uint8Array, ...extra: []): Record<string, FeatureValues> {
  refuseOptions("decode an Example", record, extra);
  return mapValues(decode("Example", record).features?.feature ?? {}, fromFeature);
}

/**
 * Serializes a SequenceExample. Each step of a feature list is a feature, as in {@link encodeExample}.
 *
 * @example
 * ```ts
 * const record = tf.encodeSequenceExample({ context: { id: 7n }, featureLists: { words: [["a", "b"], "c"] } });
 * console.log(tf.decodeSequenceExample(record).featureLists.words?.length); // 2
 * ```
 */
export function encodeSequenceExample(
  example: Partial<SequenceExample<FeatureInput>>,
  ...extra: []
): Uint8Array {
  refuseOptions("encode a SequenceExample", example, extra);
  checkOptions("encode a SequenceExample", example, ["context", "featureLists"]);
  const { context = {}, featureLists = {} } = example;
  checkPlain(featureLists, "a SequenceExample's featureLists");
  const lists = mapValues(featureLists, (steps, name) => {
    const attempt = `encode the feature list ${JSON.stringify(name)}`;
    if (!Array.isArray(steps))
      throw invalid(`Cannot ${attempt}: expected an array of steps, not ${show(steps)}`);
    return { feature: Array.from(steps, (step, index) => toFeature(step, `${attempt} at step ${index}`)) };
  });
  return encode("SequenceExample", {
    context: toFeatures(context, "a SequenceExample's context"),
    feature_lists: { feature_list: lists },
  });
}

/** Reads a SequenceExample, in the form that `encodeSequenceExample` takes. */
export function decodeSequenceExample(record: Uint8Array, ...extra: []): SequenceExample {
  refuseOptions("decode a SequenceExample", record, extra);
  const { context, feature_lists } = decode("SequenceExample", record);
  return {
    context: mapValues(context?.feature ?? {}, fromFeature),
    featureLists: mapValues(feature_lists?.feature_list ?? {}, ({ feature }) => feature.map(fromFeature)),
  };
}

function toFeatures(features: Readonly<Record<string, unknown>>, what: string): Init<Features> {
  checkPlain(features, what);
  const convert = (value: unknown, name: string) =>
    toFeature(value, `encode the feature ${JSON.stringify(name)}`);
  return { feature: mapValues(features, convert) };
}

/** A Map or a Promise has no keys, and would be written as empty. */
function checkPlain(value: unknown, what: string): void {
  if (Object.prototype.toString.call(value) === "[object Object]") return;
  throw invalid(`Cannot encode ${what}: expected an object of features by name, not ${show(value)}`);
}

/** `fromEntries` makes "__proto__" a key like any other, where an assignment would not. */
function mapValues<A, B>(
  object: Readonly<Record<string, A>>,
  convert: (value: A, key: string) => B,
): Record<string, B> {
  const defined = Object.entries(object).filter(([, value]) => value !== undefined);
  return Object.fromEntries(defined.map(([key, value]) => [key, convert(value, key)]));
}
