import { describe, expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import fc from "fast-check";
import * as tf from "../../mod.ts";
import { parseJson, stringifyJson } from "../../src/base/json.ts";
import { decodeText } from "../../src/base/text_encoding.ts";
import { parseAttrs } from "../../src/cli/attrs.ts";
import { parseInput } from "../../src/cli/inputs.ts";
import { tensorToJson } from "../../src/io/tensor_json.ts";

const read = (text) => parseInput(text, { name: "x" });
const contents = (x) => [
  x.dtype,
  x.shape,
  x.dtype === "string" ? x.byteStrings().map((s) => [...s]) : [...x.data()],
];

function expectRoundTrip(x) {
  const text = stringifyJson(tensorToJson(x));
  expect(JSON.parse(text).dtype).toBe(x.dtype);
  expect(contents(read(text))).toEqual(contents(x));
}

describe("JSON on the command line", () => {
  test("any tensor that is printed reads back the same", () => {
    const real = "float16 bfloat16 float32 float64 int8 int32 int64 uint64 qint8".split(" ");
    const dtypes = fc.constantFrom(...real, "complex64", "complex128");
    const countIn32Bytes = (dtype) => 256 / Number(/\d+/.exec(dtype)[0]);
    const numeric = (dtype, bytes) =>
      tf.tidy(() => expectRoundTrip(tf.fromBytes(bytes, { dtype, shape: [2, countIn32Bytes(dtype) / 2] })));
    fc.assert(fc.property(dtypes, fc.uint8Array({ minLength: 32, maxLength: 32 }), numeric), {
      seed: 3,
      numRuns: 400,
    });

    expectRoundTrip(tf.tensor([-0, Number.NaN, Infinity, -Infinity, 1e20, 0.1]));
    expectRoundTrip(tf.tensor([1e19, 2 ** 63, 1e20], { dtype: "float64" }));
    expectRoundTrip(tf.tensor(["NaN", "\ufeff1", 'a"\0', Uint8Array.of(255)], { dtype: "string" }));
    expectRoundTrip(tf.tensor(true));
    for (const shape of [
      [0, 3],
      [2, 0],
      [2 ** 40, 0],
    ]) {
      expectRoundTrip(tf.fromBytes(new Uint8Array(0), { dtype: "complex64", shape }));
    }
  });

  test("large integers and Python's NaN are read, but not inside strings", () => {
    expect(
      parseJson('[18446744073709551615, 0.12345678901234567, NaN, -Infinity, "NaN \\" 9007199254740993"]'),
    ).toEqual([2n ** 64n - 1n, 0.12345678901234566, Number.NaN, -Infinity, 'NaN " 9007199254740993']);
  });

  test("a byte order mark or UTF-16 changes nothing", () => {
    const text = '["é😀"]';
    for (const marked of [text, `\ufeff${text}`]) {
      const utf16 = () => Buffer.from(marked, "utf16le");
      for (const bytes of [Buffer.from(marked), utf16(), utf16().swap16()])
        expect(decodeText(bytes)).toBe(text);
    }
  });

  test("what is not a tensor is refused", () => {
    expect(() => read("[1, null]")).toThrow("null cannot be an element");
    expect(() => read('{"dtype":"flaot32","values":1}')).toThrow('Did you mean "float32"?');
    expect(() => read('{"dtype":"int8","data":[1]}')).toThrow('a tensor has "values"');
    expect(() => read(`${"[".repeat(300)}${"]".repeat(300)}`)).toThrow("nested");
  });
});

test("attrs are read by their declared kind", () => {
  const parse = (op, ...pairs) => parseAttrs(tf.opDef(op), pairs);
  expect(
    parse("Conv2D", "strides=1,2,2,1", "dilations=[1, 1]", "explicit_paddings=[]", "padding=SAME"),
  ).toEqual({
    strides: [1, 2, 2, 1],
    dilations: [1, 1],
    explicit_paddings: [],
    padding: "SAME",
  });
  expect(parse("StringJoin", "separator=1=2")).toEqual({ separator: "1=2" });
  expect(parse("RandomUniform", "seed=9007199254740993")).toEqual({ seed: 9007199254740993n });
  expect(parse("EnsureShape", "shape=[null,3]")).toEqual({ shape: [null, 3] });
  expect(parse("FIFOQueueV2", 'component_types=[int32,"bool"]', "shapes=[[2,-1],[],null]")).toEqual({
    component_types: ["int32", "bool"],
    shapes: [[2, -1], [], null],
  });
  expect(() => parse("Conv2D", "strides=1,x")).toThrow("each item an integer");
  expect(() => parse("Conv2D", "strides")).toThrow("name=value");
});
