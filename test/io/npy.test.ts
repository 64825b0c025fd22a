import { describe, expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { DTYPES } from "../../meta/dtypes.ts";
import * as tf from "../../mod.ts";
import { writeHeader } from "../../src/io/npy/header.ts";
import { scratch } from "../support/process.ts";
import { hasPython, hasShared, PYTHON, SHARED } from "../support/shared.ts";

const NUMERIC =
  "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128".split(" ");
const SEEDED = { seed: 7, numRuns: 100 };

const base64 = (bytes) => Buffer.from(bytes).toString("base64");
const plain = (x) => ({
  dtype: x.dtype,
  shape: [...x.shape],
  ...(x.dtype === "string" ? { strings: x.byteStrings().map(base64) } : { b64: base64(x.bytes()) }),
});
const plainAll = (arrays) => Object.fromEntries(Object.entries(arrays).map(([key, x]) => [key, plain(x)]));
const npy = (descr, shape, body = []) =>
  Buffer.concat([writeHeader({ descr, shape, fortranOrder: false }), Uint8Array.from(body)]);

function failure(run) {
  try {
    run();
  } catch (error) {
    expect(error).toBeInstanceOf(tf.TensorFlowError);
    return `${error.code}: ${error.message}`;
  }
  return "no error";
}

function numpy(dir, source) {
  const run = spawnSync(PYTHON, ["-c", `import numpy as np\n${source}`], { cwd: dir.path, encoding: "utf8" });
  if (run.status !== 0) throw new Error(run.stderr);
  return run.stdout.trim().split("\n");
}

describe("NumPy files", () => {
  test.skipIf(!hasShared)("every fixture reads as NumPy reads it", () => {
    const folder = join(SHARED, "fixtures/npy");
    const expected = JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));
    for (const [file, want] of Object.entries(expected.npy)) {
      using x = tf.readNpy(join(folder, file));
      expect({ file, ...plain(x) }).toEqual({ file, ...want });
    }
    for (const [file, want] of Object.entries(expected.npz)) {
      using arrays = tf.readNpz(readFileSync(join(folder, file)));
      expect(plainAll(arrays)).toEqual(want);
    }
  });

  test("any numeric tensor comes back bit for bit", () => {
    using dir = scratch();
    const shapes = fc.array(fc.nat(3), { maxLength: 4 });
    const pool = fc.uint8Array({ minLength: 81 * 16, maxLength: 81 * 16 });
    const roundTrip = (dtype, shape, bytes, compress) => {
      using x = tf.fromBytes(
        bytes.subarray(
          0,
          shape.reduce((a, b) => a * b, DTYPES[dtype].size),
        ),
        { dtype, shape },
      );
      tf.writeNpy(dir.file("x.npy"), x);
      tf.writeNpz(dir.file("x.npz"), { x }, { compress });
      using single = tf.readNpy(dir.file("x.npy"));
      using archive = tf.readNpz(dir.file("x.npz"));
      expect([plain(single), plain(archive.x)]).toEqual([plain(x), plain(x)]);
    };
    fc.assert(fc.property(fc.constantFrom(...NUMERIC), shapes, pool, fc.boolean(), roundTrip), SEEDED);
  });

  test("text and binary strings come back, or are refused where NumPy would shorten them", () => {
    using dir = scratch();
    const strings = fc.array(
      fc.oneof(fc.string({ unit: "binary" }), fc.uint8Array(), fc.constant("\ufeffa\0b")),
    );
    const roundTrip = (values) => {
      using x = tf.tensor(
        values.map((value) => Buffer.from(value)),
        { dtype: "string" },
      );
      const outcome = failure(() => tf.writeNpy(dir.file("x.npy"), x));
      if (x.byteStrings().some((bytes) => bytes.at(-1) === 0))
        return void expect(outcome).toContain("zero byte");
      using back = tf.readNpy(dir.file("x.npy"));
      expect(plain(back)).toEqual(plain(x));
    };
    fc.assert(fc.property(strings, roundTrip), SEEDED);
  });

  test("an archive keeps any name, and is disposed as a whole", () => {
    using dir = scratch();
    const names = ["dense/kernel", "__proto__", "日本語", "x.npy"];
    tf.writeNpz(dir.file("x.npz"), Object.fromEntries(names.map((name, i) => [name, [i]])));
    const arrays = tf.readNpz(dir.file("x.npz"));
    expect(Object.entries(arrays).map(([name, x]) => [name, x.item()])).toEqual(
      names.map((name, i) => [name, i]),
    );
    arrays[Symbol.dispose]();
    expect(() => arrays["x.npy"].item()).toThrow("disposed");
  });

  test("a file cut anywhere is DATA_LOSS", () => {
    using dir = scratch();
    tf.writeNpy(dir.file("x.npy"), [1, 2, 3]);
    tf.writeNpz(dir.file("x.npz"), { a: [1, 2, 3], b: "b" });
    for (const [file, read] of [
      ["x.npy", tf.readNpy],
      ["x.npz", tf.readNpz],
    ]) {
      const bytes = readFileSync(dir.file(file));
      for (let n = 0; n < bytes.length; n++)
        expect(failure(() => read(bytes.subarray(0, n)))).toMatch(/^DATA_LOSS/);
    }
  });

  test("a damaged archive gives an error or the right arrays, never wrong ones", () => {
    using dir = scratch();
    for (const compress of [false, true]) {
      tf.writeNpz(dir.file("x.npz"), { a: [1, 2, 3], b: ["x", "yz"] }, { compress });
      const bytes = readFileSync(dir.file("x.npz"));
      using intact = tf.readNpz(bytes);
      const damage = (at, mask) => {
        const damaged = Uint8Array.from(bytes).with(at, bytes[at] ^ mask);
        failure(() => {
          using arrays = tf.readNpz(damaged);
          expect(plainAll(arrays)).toEqual(plainAll(intact));
        });
      };
      const property = fc.property(fc.nat(bytes.length - 1), fc.integer({ min: 1, max: 255 }), damage);
      fc.assert(property, { ...SEEDED, numRuns: 600 });
    }
  });

  test("what cannot be a tensor is refused by name", () => {
    expect(failure(() => tf.readNpy(npy("|O", [1])))).toContain("pickled");
    expect(failure(() => tf.readNpy(npy("<M8[ns]", [0])))).toContain("<M8[ns]");
    expect(failure(() => tf.readNpy(npy("<U1", [1], [0, 0, 0x11, 0])))).toContain("not a Unicode character");
    expect(failure(() => tf.readNpy(Buffer.from("id,name\n1,a\n")))).toContain("not in NumPy's .npy format");
    expect(failure(() => tf.readNpz(npy("<f4", [0])))).toContain("Use readNpy");
    expect(failure(() => tf.readNpy("missing.npy"))).toMatch(/^NOT_FOUND: Cannot read missing.npy/);
  });

  test("sizes past the limits are refused before anything is allocated", () => {
    using dir = scratch();
    expect(failure(() => tf.readNpy(npy("<f8", [2 ** 40, 2 ** 40])))).toMatch(/^DATA_LOSS/);
    expect(failure(() => tf.readNpy(npy("|S0", [2 ** 40])))).toMatch(/^RESOURCE_EXHAUSTED/);
    writeFileSync(dir.file("sparse.npy"), "");
    truncateSync(dir.file("sparse.npy"), 2 ** 31 + 1);
    expect(failure(() => tf.readNpy(dir.file("sparse.npy")))).toContain("the limit is 2 GiB");

    tf.writeNpz(dir.file("x.npz"), { a: [1] }, { compress: true });
    const archive = readFileSync(dir.file("x.npz"));
    archive.writeUInt32LE(2 ** 31, archive.indexOf("PK\x01\x02") + 24);
    expect(failure(() => tf.readNpz(archive))).toContain("the limit is 2 GiB");
  });

  test("a dtype that NumPy lacks is refused, and no file appears", () => {
    using dir = scratch();
    using x = tf.tensor([1], { dtype: "bfloat16" });
    expect(failure(() => tf.writeNpy(dir.file("x.npy"), x))).toContain("Cast it to float32");
    expect(failure(() => tf.writeNpz(dir.file("x.npy"), x))).toContain("tensors by name");
    expect(existsSync(dir.file("x.npy"))).toBe(false);
  });

  test.skipIf(!hasPython)("NumPy reads what is written", () => {
    using dir = scratch();
    const real = NUMERIC.filter((dtype) => !dtype.startsWith("complex"));
    const arrays = Object.fromEntries(real.map((dtype) => [dtype, tf.tensor([[1], [2]], { dtype })]));
    tf.writeNpz(dir.file("numbers.npz"), arrays, { compress: true });
    const binary = tf.tensor([Uint8Array.of(255, 0, 1)], { dtype: "string" });
    tf.writeNpz(dir.file("others.npz"), { text: ["é😀", ""], binary, yes: true, z: tf.ops.Complex(1, 2) });
    tf.writeNpy(dir.file("x.npy"), [2n ** 63n - 1n]);
    const printed = numpy(
      dir,
      `print(*[k for k, v in np.load("numbers.npz").items() if v.dtype == k and v.tolist() == [[1], [2]]])
print(ascii([v.tolist() for v in np.load("others.npz").values()]))
print(np.load("x.npy", mmap_mode="r").tolist())`,
    );
    expect(printed).toEqual([
      real.join(" "),
      String.raw`[['\xe9\U0001f600', ''], [b'\xff\x00\x01'], True, (1+2j)]`,
      "[9223372036854775807]",
    ]);
  });

  test.skipIf(!hasPython)("every order, format and zip64 that NumPy writes is read", () => {
    using dir = scratch();
    numpy(
      dir,
      `import zipfile
zipfile.ZIP64_LIMIT = zipfile.ZIP_FILECOUNT_LIMIT = 1
x = np.arange(24).reshape(2, 3, 4)
codes = "i2 u8 f2 f8 c8 c16 U2 S2 ?".split()
np.savez("c.npz", **{c: x.astype(c) for c in codes})
np.savez_compressed("f.npz", **{c: np.asfortranarray(x.astype(np.dtype(c).newbyteorder(">"))) for c in codes})
with open("v3.npy", "wb") as f: np.lib.format.write_array(f, np.float32([1, 2]), version=(3, 0))
np.save("fields.npy", np.zeros(2, [("a", "f4")]))`,
    );
    using inC = tf.readNpz(dir.file("c.npz"));
    using inFortran = tf.readNpz(dir.file("f.npz"));
    expect(inC.U2.toArray()[1][2]).toEqual(["20", "21", "22", "23"]);
    expect(plainAll(inFortran)).toEqual(plainAll(inC));
    expect(tf.readNpy(dir.file("v3.npy")).toArray()).toEqual([1, 2]);
    expect(failure(() => tf.readNpy(dir.file("fields.npy")))).toContain("structured");
  });
});

test("thousands of strings, short and long, round-trip, and a wrong option is refused", () => {
  using dir = scratch();
  const strings = Array.from({ length: 2500 }, (_, i) => `é😀${i}`.repeat(i % 5));
  tf.writeNpy(dir.file("a.npy"), strings);
  using read = tf.readNpy(dir.file("a.npy"));
  expect(read.toArray()).toEqual(strings);
  expect(() => tf.writeNpz(dir.file("a.npz"), { read }, { compression: "gzip" })).toThrow("compress");
});
