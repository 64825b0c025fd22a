import { expect, test } from "bun:test";
import { join } from "node:path";
import fc from "fast-check";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import {
  expectError,
  fromBase64,
  hasPython,
  hasShared,
  mapValues,
  readJson,
  runPython,
  SHARED,
} from "../support/shared.ts";

const RUNS = { seed: 5, numRuns: 200 };
const utf8 = (text) => new TextEncoder().encode(text);
const roundTrip = (features) => tf.decodeExample(tf.encodeExample(features));

test.skipIf(!hasShared)("files that Python wrote read to their records and features", () => {
  const { files, records, features } = readJson("fixtures/records/expected.json");
  const values = ({ dtype, strings, b64 }) =>
    strings?.map(fromBase64) ??
    new (dtype === "int64" ? BigInt64Array : Float32Array)(fromBase64(b64).buffer);
  for (const file of Object.keys(files)) {
    const read = [...tf.readRecords(join(SHARED, "fixtures/records", file))];
    expect(read).toEqual(records.map(fromBase64));
    expect(read.map(tf.decodeExample)).toEqual(features.map((example) => mapValues(example, values)));
  }
});

test("a value's type decides its kind", () => {
  using image = tf.tensor([[1, 2]], { dtype: "uint8" });
  using names = tf.tensor(["a", ""]);
  const features = {
    a: 2n ** 63n - 1n,
    b: 1,
    c: "é",
    d: [true],
    e: Int16Array.of(-3),
    f: Float64Array.of(0.5),
  };
  expect(roundTrip({ ...features, g: Uint8Array.of(255), image, names, absent: undefined })).toEqual({
    a: BigInt64Array.of(2n ** 63n - 1n),
    b: Float32Array.of(1),
    c: [utf8("é")],
    d: BigInt64Array.of(1n),
    e: BigInt64Array.of(-3n),
    f: Float32Array.of(0.5),
    g: [Uint8Array.of(255)],
    image: BigInt64Array.of(1n, 2n),
    names: [utf8("a"), utf8("")],
  });
});

test("empty lists keep their kind", () => {
  using none = tf.tensor([], { dtype: "string" });
  const record = tf.encodeExample({ a: new BigInt64Array(), b: new Float32Array(), c: none, d: [] });
  expect(tf.encodeExample(tf.decodeExample(record))).toEqual(record);
});

test("__proto__ is a name like any other", () => {
  expect(Object.entries(roundTrip({ ["__proto__"]: 1n }))).toEqual([["__proto__", BigInt64Array.of(1n)]]);
});

test("a value that an Example cannot hold is refused by name", () => {
  for (const bad of [2n ** 63n, BigUint64Array.of(2n ** 63n), [1, 2n], [[1]], null, {}, new Array(2)]) {
    expectError(() => tf.encodeExample({ bad }), "INVALID_ARGUMENT", /feature "bad"/);
  }
  expectError(() => tf.encodeExample(new Map()), "INVALID_ARGUMENT");
  expectError(() => tf.encodeSequenceExample({ featureLists: { a: 1 } }), "INVALID_ARGUMENT", /steps/);
});

const feature = fc.oneof(fc.bigInt64Array(), fc.float32Array(), fc.array(fc.uint8Array()));
const byName = (values) =>
  fc.dictionary(fc.string({ unit: "grapheme" }), values, { noNullPrototype: true, maxKeys: 4 });

test("any features round-trip", () => {
  const check = (context, featureLists) => {
    expect(roundTrip(context)).toEqual(context);
    const example = { context, featureLists };
    expect(tf.decodeSequenceExample(tf.encodeSequenceExample(example))).toEqual(example);
  };
  fc.assert(fc.property(byName(feature), byName(fc.array(feature, { maxLength: 3 })), check), RUNS);
});

test("a cut Example is DATA_LOSS", () => {
  const check = (features, place) => {
    const record = tf.encodeExample(features);
    expectError(() => tf.decodeExample(record.subarray(0, 1 + (place % (record.length - 1)))), "DATA_LOSS");
  };
  fc.assert(fc.property(byName(feature), fc.nat(), check), RUNS);
});

test.skipIf(!hasPython)(
  "Python reads what is written",
  () => {
    using dir = scratch();
    for (const compression of ["none", "gzip", "zlib"]) {
      using writer = new tf.RecordWriter(dir.file(compression), { compression });
      writer
        .write(tf.encodeExample({ id: -(2n ** 63n), x: [0.5], name: "é".repeat(50_000), none: [] }))
        .flush();
      writer.write(
        tf.encodeSequenceExample({
          featureLists: {
            steps: [
              [1n, 2n],
              [3n, 4n],
            ],
          },
        }),
      );
    }
    const source = `
import sys, tensorflow as tf
for name, kind in [("none", ""), ("gzip", "GZIP"), ("zlib", "ZLIB")]:
    a, b = tf.data.TFRecordDataset(f"{sys.argv[1]}/{name}", kind)
    kinds = dict(id=tf.int64, x=tf.float32, name=tf.string, none=tf.int64)
    got = tf.io.parse_single_example(a, {k: tf.io.RaggedFeature(v) for k, v in kinds.items()})
    _, lists = tf.io.parse_single_sequence_example(b, None, {"steps": tf.io.FixedLenSequenceFeature([2], tf.int64)})
    print(*(got[k].numpy().tolist() for k in ["id", "x", "none"]), len(got["name"][0].numpy()), lists["steps"].numpy().tolist())`;
    expect(runPython(source, [dir.path]).trim().split("\n")).toEqual(
      Array(3).fill("[-9223372036854775808] [0.5] [] 100000 [[1, 2], [3, 4]]"),
    );
  },
  120_000,
);

test("the codecs refuse options, and still serve as the callback of any map", () => {
  const records = [{ id: 1n }, { id: 2n }].map(tf.encodeExample);
  const ids = (examples) => examples.map(({ id }) => id[0]);
  expect(ids(records.map(tf.decodeExample))).toEqual([1n, 2n]);
  expect(ids(Array.from(records, tf.decodeExample))).toEqual([1n, 2n]);
  expect(() => tf.decodeExample(records[0], { strict: true })).toThrow('unknown option "strict"');
});
