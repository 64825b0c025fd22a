import { describe, expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import fc from "fast-check";
import { takeBuffer } from "../../ffi/buffer.ts";
import { core } from "../../ffi/symbols/core.ts";
import {
  create,
  decode,
  encode,
  enumName,
  enumValues,
  formatText,
  parseText,
} from "../../meta/protos/mod.ts";

const hex = (bytes) => Buffer.from(bytes).toString("hex");
const unhex = (text) => Buffer.from(text, "hex");
function failureOf(run) {
  try {
    run();
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
}

describe("decode", () => {
  test("fills in scalars, lists and maps, and leaves messages and oneofs unset", () => {
    expect(decode("NodeDef", unhex("0a0178"))).toEqual({
      name: "x",
      op: "",
      input: [],
      device: "",
      attr: {},
    });
    expect(decode("AttrValue", unhex(""))).toEqual({});
    expect(decode("AttrValue", unhex("1800"))).toEqual({ i: 0n });
  });

  test("takes packed and unpacked lists, the last of a oneof, and a message in parts", () => {
    expect(decode("Int64List", unhex("08010a020203")).value).toEqual([1n, 2n, 3n]);
    expect(decode("AttrValue", unhex("18052801"))).toEqual({ b: true });
    expect(decode("GraphDef", unhex("2202080122021002")).versions).toMatchObject({
      producer: 1,
      min_consumer: 2,
    });
  });

  test("copies bytes out of a view", () => {
    const source = unhex("ff12020102ff").subarray(1, 5);
    const { s } = decode("AttrValue", source);
    source.fill(0);
    expect(s).toStrictEqual(Uint8Array.of(1, 2));
  });

  test("reports damage as DATA_LOSS", () => {
    expect(failureOf(() => decode("GraphDef", unhex("0a050a01")))).toBe(
      "DATA_LOSS: Cannot decode GraphDef: a field is cut short at byte 2",
    );
    for (const damaged of ["00", "0f", "0a01ff", "0affffffff0f", "0b"]) {
      expect(failureOf(() => decode("NodeDef", unhex(damaged)))).toMatch(/^DATA_LOSS/);
    }
  });

  test("gives DATA_LOSS, or a message that can be written back, whichever byte is changed", () => {
    const whole = encode("GraphDef", { node: [{ name: "a", attr: { T: { list: { i: [-1], f: [2] } } } }] });
    const property = fc.property(fc.nat(whole.length - 1), fc.nat(255), (index, byte) => {
      const failure = failureOf(() => create("GraphDef", decode("GraphDef", whole.with(index, byte))));
      expect(failure ?? "DATA_LOSS").toMatch(/^DATA_LOSS/);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe("encode", () => {
  test("writes the library's op list back byte for byte", () => {
    const bytes = takeBuffer(core.TF_GetAllOpList());
    expect(Buffer.compare(encode("OpList", decode("OpList", bytes)), bytes)).toBe(0);
  });

  test("keeps 64-bit integers exact", () => {
    const signed = [0n, -1n, 2n ** 31n, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n)];
    const tensor = create("TensorProto", { int64_val: [...signed, 7], uint64_val: BigUint64Array.of(-1n) });
    expect(tensor).toMatchObject({ int64_val: [...signed, 7n], uint64_val: [2n ** 64n - 1n] });
    expect(create("StructuredValue", { int64_value: -5 })).toEqual({ int64_value: -5n });
  });

  test("keeps any text, and floats' special values", () => {
    const input = ["", "a\0b", "日本語", "😀", "\uFEFFmarked", "é".repeat(1000)];
    expect(create("NodeDef", { input }).input).toEqual(input);
    const value = [-0, Number.NaN, Number.NEGATIVE_INFINITY, 0.5];
    expect(create("FloatList", { value: Float32Array.from(value) }).value).toEqual(value);
  });

  test("leaves out zeros, except in a oneof", () => {
    expect(hex(encode("TensorProto", create("TensorProto", {})))).toBe("");
    expect(hex(encode("AttrValue", { b: false }))).toBe("2800");
    expect(hex(encode("AttrValue", { s: "" }))).toBe("1200");
  });

  test("keeps the fields of a newer TensorFlow, through a copy too", () => {
    const graph = decode("GraphDef", unhex("0a060a0178f80707"));
    expect(hex(encode("GraphDef", { node: [{ ...graph.node[0], name: "y" }] }))).toBe("0a060a0179f80707");
  });

  test("treats every map key as data", () => {
    const attr = Object.fromEntries(["__proto__", "constructor", ""].map((key) => [key, { i: 1n }]));
    const node = create("NodeDef", { attr });
    for (const each of [node, parseText("NodeDef", formatText("NodeDef", node))]) {
      expect(Object.keys(each.attr).sort()).toEqual(["", "__proto__", "constructor"]);
      expect(each.attr.toString).toBeUndefined();
    }
  });

  test("refuses what does not fit, and says where", () => {
    expect(failureOf(() => encode("GraphDef", { node: [{}, { attr: { N: { i: 1.5 } } }] }))).toBe(
      "INVALID_ARGUMENT: Cannot encode GraphDef: in node.1.attr.N.i, expected int64, but found 1.5",
    );
    const wrong = [{ i: 2n ** 63n }, { type: 2 ** 31 }, { s: 0 }, { i: 1, f: 1 }, { int: 1 }, { list: [] }];
    for (const value of wrong)
      expect(failureOf(() => encode("AttrValue", value))).toMatch(/^INVALID_ARGUMENT/);
    expect(failureOf(() => encode("NodeDef", { input: "abc" }))).toMatch(/expected an array/);
    expect(failureOf(() => encode("NodeDef", { attr: new Map() }))).toMatch(/expected a plain object/);
  });
});

test("messages nest 100 deep and no further", () => {
  const nested = (depth) => (depth === 0 ? {} : { args: [nested(depth - 1)] });
  const deepest = encode("FullTypeDef", nested(100));
  expect(hex(encode("FullTypeDef", decode("FullTypeDef", deepest)))).toBe(hex(deepest));
  expect(failureOf(() => encode("FullTypeDef", nested(101)))).toMatch(/nest more than 100 deep/);
  // `s` and `args` are both field 2, so this wraps the bytes in one more level.
  const tooDeep = encode("AttrValue", { s: deepest });
  expect(failureOf(() => decode("FullTypeDef", tooDeep))).toMatch(/^DATA_LOSS.*nest more than 100 deep/);
  expect(failureOf(() => parseText("FullTypeDef", "args {".repeat(1e5)))).toMatch(/^DATA_LOSS.*depth/);
});

test("enums go between names and numbers", () => {
  expect(enumValues("DataType").DT_INT64).toBe(9);
  expect(enumName("RunOptions.TraceLevel", 3)).toBe("FULL_TRACE");
  expect(enumName("DataType", 9999)).toBeUndefined();
});

describe("the text format", () => {
  test("prints only what is set, with enums by name", () => {
    expect(
      formatText("TensorProto", { dtype: 7, string_val: [Uint8Array.of(255, 34)], version_number: 0 }),
    ).toBe('dtype: DT_STRING\nstring_val: "\\377\\""\n');
  });

  test("round-trips 64-bit values and keys", () => {
    const info = create("GraphDebugInfo", {
      frames_by_id: { [2n ** 64n - 1n]: { line: 3 }, 12345678: { line: 0 } },
      name_to_trace_id: { a: 2n ** 63n + 1n },
    });
    expect(parseText("GraphDebugInfo", formatText("GraphDebugInfo", info))).toEqual(info);
  });

  test("round-trips the library's op list", () => {
    const list = decode("OpList", takeBuffer(core.TF_GetAllOpList()));
    expect(hex(encode("OpList", parseText("OpList", formatText("OpList", list))))).toBe(
      hex(encode("OpList", list)),
    );
  });

  test("reads a checkpoint state file, and an expanded Any", () => {
    const state = parseText("CheckpointState", "\uFEFF# note\r\nall_model_checkpoint_paths: [\"a\", 'b']");
    expect(state.all_model_checkpoint_paths).toEqual(["a", "b"]);
    const any = parseText("Any", '[type.googleapis.com/tensorflow.AssetFileDef] { filename: "vocab" }');
    expect(decode("AssetFileDef", any.value).filename).toBe("vocab");
  });

  test("gives the line of each kind of mistake", () => {
    for (const mistake of [
      "nope: 1",
      "dtype: DT_NOPE",
      "int_val: 1.5",
      "version_number: 2",
      'string_val: "open',
    ]) {
      const text = `version_number: 1\n\n${mistake}\nfloat_val: 1\n`;
      expect(failureOf(() => parseText("TensorProto", text))).toMatch(
        /^DATA_LOSS: Cannot parse.*\(line 3\)$/,
      );
    }
  });

  test("quotes no control characters from the text", () => {
    expect(failureOf(() => parseText("GraphDef", "\x1bc"))).toContain("\\x1bc");
  });
});
