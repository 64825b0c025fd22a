// Runs the library corpus: each case eagerly, and compiled with every size unknown.
import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import {
  difference,
  hasShared,
  isReferenceVersion,
  mapValues,
  readCorpus,
  tensorFromJson,
} from "./shared.ts";

const isTensor = (json) => json !== null && typeof json === "object" && "dtype" in json && "shape" in json;
/** Python overflows as it works out the limits, and saturates every int32 to -2^31 on its way to float32. */
const PYTHON_IS_WRONG = new Set(["saturateCast/e1409c46"]);
const FLOATS = { inf: Infinity, "-inf": -Infinity, nan: NaN };

/** A VALUE of the corpus. `dense` makes each TENSOR that is not part of a composite. */
function fromJson(json, dense = tensorFromJson) {
  if (Array.isArray(json)) return json.map((item) => fromJson(item, dense));
  if (json === null || typeof json !== "object") return json;
  if (isTensor(json)) return dense(json);
  if (json.sparse) {
    const { indices, values, denseShape } = mapValues(json.sparse, (part) => fromJson(part));
    return new tf.SparseTensor(indices, values, denseShape);
  }
  if (json.ragged)
    return tf.RaggedTensor.fromRowSplits(fromJson(json.ragged.values), fromJson(json.ragged.rowSplits));
  return FLOATS[json.float];
}

/** How a result differs from a VALUE. Undefined if it does not. */
function mismatch(got, json) {
  if (Array.isArray(json)) {
    if (got?.length !== json.length) return `got ${got}, want an array of ${json.length}`;
    return json.map((item, i) => mismatch(got[i], item)).find(Boolean);
  }
  if (isTensor(json)) return got instanceof tf.Tensor ? difference(got, json) : `got ${got}, want a Tensor`;
  if (json === null || typeof json !== "object") return got === json ? undefined : `got ${got}, want ${json}`;
  if (!(got instanceof (json.sparse ? tf.SparseTensor : tf.RaggedTensor)))
    return `got ${got}, want ${Object.keys(json)}`;
  return Object.entries(json.sparse ?? json.ragged)
    .map(([key, part]) => mismatch(got[key], part))
    .find(Boolean);
}

const argumentsOf = ({ args, options = {} }, dense) => [
  ...fromJson(args, dense),
  ...(Object.keys(options).length > 0 ? [mapValues(options, (value) => fromJson(value, dense))] : []),
];

function eagerMismatch(fn, entry) {
  const args = argumentsOf(entry);
  const before = tf.memory().tensors;
  const result = fn(...args);
  const found = mismatch(result, entry.result);
  tf.dispose(result);
  const leaked = tf.memory().tensors - before;
  return found ?? (leaked > 0 ? `it leaks ${leaked} tensors` : undefined);
}

function compiledMismatch(fn, entry) {
  const inputs = [];
  argumentsOf(entry, (json) => inputs.push(tensorFromJson(json)));
  const signature = inputs.map(({ dtype, shape }) => ({ dtype, shape: shape.map(() => null) }));
  using compiled = tf.compile((...given) => fn(...argumentsOf(entry, () => given.shift())), { signature });
  return mismatch(compiled(...inputs), entry.result);
}

/** What is wrong with our answers to these cases, which are in the corpus's format. */
export function faultsIn(entries) {
  return entries.flatMap((entry) => {
    const fn = entry.function.split(".").reduce((owner, key) => owner?.[key], tf);
    return (entry.dynamic ? [eagerMismatch, compiledMismatch] : [eagerMismatch]).flatMap((check) => {
      try {
        const found = tf.tidy(() => check(fn, entry));
        return found ? [`${entry.id}, ${check.name}: ${found}`] : [];
      } catch (error) {
        return [`${entry.id}, ${check.name}: ${error.message}`];
      }
    });
  });
}

/** One test for each function whose name, such as "image.resize", `isWanted` accepts. */
export function testLibraryCorpus(title, isWanted) {
  const isRunnable = hasShared && isReferenceVersion;
  const all = isRunnable ? readCorpus("library.jsonl") : [];
  const entries = all.filter((entry) => isWanted(entry.function) && !PYTHON_IS_WRONG.has(entry.id));
  describe(title, () => {
    test.skipIf(!isRunnable)("has cases in the corpus", () => expect(entries.length).toBeGreaterThan(0));
    for (const name of new Set(entries.map((entry) => entry.function))) {
      test(`tf.${name} gives Python's answers, eagerly and compiled`, () => {
        expect(faultsIn(entries.filter((entry) => entry.function === name))).toEqual([]);
      });
    }
  });
}
