import { expect, test } from "bun:test";
import fc from "fast-check";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const refuses = (action, pattern) => expectError(action, "INVALID_ARGUMENT", pattern);
const holds = (values, check) => fc.assert(fc.property(fc.array(values), check), { seed: 2, numRuns: 30 });
const hasInt4 = Number(tf.version().split(".")[1]) >= 16;
const INTEGERS =
  "int4 uint4 int8 uint8 int16 uint16 int32 uint32 int64 uint64 qint8 quint8 qint16 quint16 qint32";

for (const dtype of INTEGERS.split(" ")) {
  const bits = BigInt(/\d+/.exec(dtype)[0]);
  const min = dtype.includes("u") ? 0n : -(2n ** (bits - 1n));
  const max = min + 2n ** bits - 1n;
  test.skipIf(bits === 4n && !hasInt4)(`${dtype} holds its whole range and nothing past it`, () => {
    holds(fc.bigInt({ min, max }), (drawn) => {
      const values = [min, max, ...drawn].map(bits === 64n ? BigInt : Number);
      using x = tf.tensor(values, { dtype });
      expect(x.toArray()).toEqual(values);
      expect(tf.fromBytes(x.bytes(), { dtype }).toArray()).toEqual(values);
      expect(tf.tensor(x.data(), { dtype }).toArray()).toEqual(values);
    });
    for (const bad of [min - 1n, max + 1n, 1.5, NaN, Infinity, "1", true])
      refuses(() => tf.tensor([bad], { dtype }), new RegExp(`does not fit ${dtype}`));
  });
}

test.skipIf(!hasInt4)("4-bit integers agree with Cast both ways", () => {
  for (const [dtype, least] of [
    ["int4", -8],
    ["uint4", 0],
  ]) {
    const values = Array.from({ length: 16 }, (_, i) => least + i);
    expect(tf.ops.Cast(tf.tensor(values, { dtype }), { DstT: "int32" }).toArray()).toEqual(values);
    expect(tf.ops.Cast(Int32Array.from(values), { DstT: dtype }).toArray()).toEqual(values);
  }
});

for (const [dtype, Codes] of [
  ["float8_e5m2", Uint8Array],
  ["float8_e4m3fn", Uint8Array],
  ["bfloat16", Uint16Array],
  ["float16", Uint16Array],
]) {
  const everyCode = () =>
    tf.fromBytes(
      Codes.from({ length: 256 ** Codes.BYTES_PER_ELEMENT }, (_, i) => i),
      { dtype },
    );
  const differing = (a, b) => a.findIndex((value, i) => !Object.is(value, b[i]));

  test(`every ${dtype} reads as Cast reads it`, () => {
    using x = everyCode();
    expect(differing(x.data(), tf.ops.Cast(x, { DstT: "float32" }).data())).toBe(-1);
  });

  test(`${dtype} rounds as Cast rounds, at ties and past its range`, () => {
    const exact = [...everyCode().data()];
    const near = exact.flatMap((value, i) =>
      [0, 0.49, 0.5, 0.51].map((part) => value + part * (exact[i + 1] - value)),
    );
    // TensorFlow's threads flush float32's subnormals to zero.
    const values = Float32Array.from([
      ...near,
      464,
      465,
      61439,
      61440,
      65520,
      3.4e38,
      Infinity,
      -Infinity,
      -0,
    ]).filter((value) => value === 0 || !(Math.abs(value) < 2 ** -126));
    expect(differing(tf.tensor(values, { dtype }).data(), tf.ops.Cast(values, { DstT: dtype }).data())).toBe(
      -1,
    );
  });
}

const complex = (part) => fc.tuple(part, part).map(([re, im]) => ({ re, im }));
for (const [dtype, values] of Object.entries({
  float32: fc.float(),
  float64: fc.double(),
  bool: fc.boolean(),
  string: fc.string({ unit: "binary", maxLength: 40 }),
  complex64: complex(fc.float()),
  complex128: complex(fc.double()),
})) {
  test(`${dtype} comes back as it went in`, () => {
    holds(values, (drawn) => {
      using x = tf.ops.Identity(tf.tensor(drawn, { dtype }));
      expect(x.toArray()).toEqual(drawn);
      const flat = dtype === "string" ? x.byteStrings() : x.data();
      expect(tf.tensor(flat, { dtype, shape: x.shape }).toArray()).toEqual(drawn);
    });
  });
}

test("data() widens narrow floats, interleaves complex parts and refuses strings", () => {
  expect(tf.tensor([1.5], { dtype: "bfloat16" }).data()).toEqual(Float32Array.of(1.5));
  expect(tf.tensor([true, false]).data()).toEqual(Uint8Array.of(1, 0));
  expect(tf.tensor({ re: 1, im: 2 }).data()).toEqual(Float32Array.of(1, 2));
  refuses(() => tf.tensor("a").data(), /byteStrings/);
});

test("resource and variant tensors are opaque", () => {
  refuses(() => tf.ops.VarHandleOp({ dtype: "float32", shape: [] }).bytes(), /opaque/);
  refuses(() => tf.ops.OptionalNone().toArray(), /opaque/);
  refuses(() => tf.tensor(1, { dtype: "variant" }), /only come from an op/);
});
