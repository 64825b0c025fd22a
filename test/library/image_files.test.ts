import { describe, expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { crc32, deflateSync } from "node:zlib";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import { expectError } from "../support/shared.ts";

const hex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");
const u32 = (value) => hex(value.toString(16).padStart(8, "0"));
const read = (file, options) => tf.tidy(() => tf.image.read(file, options).toArray());

function png({ width, height = 1, depth = 8, type, rows, chunks = {} }) {
  const all = {
    IHDR: [...u32(width), ...u32(height), depth, type, 0, 0, 0],
    ...chunks,
    IDAT: deflateSync(Buffer.from(rows.flatMap((row) => [0, ...row]))),
    IEND: [],
  };
  const parts = Object.entries(all).flatMap(([name, data]) => {
    const body = Buffer.concat([Buffer.from(name), Buffer.from(data)]);
    return [u32(data.length), body, u32(crc32(body))];
  });
  return Buffer.concat([hex("89504e470d0a1a0a"), ...parts]);
}

const exif = (orientation) => hex(`4d4d002a00000008 0001 0112 0003 00000001 000${orientation} 0000 00000000`);

describe("tf.image.read", () => {
  test("sets all eight EXIF orientations upright", () => {
    const upright = (orientation) => {
      const file = png({
        width: 3,
        height: 2,
        type: 0,
        rows: [
          [1, 2, 3],
          [4, 5, 6],
        ],
        chunks: { eXIf: exif(orientation) },
      });
      return read(file, { channels: 1 })
        .map((row) => row.join(""))
        .join(" ");
    };
    expect([1, 2, 3, 4, 5, 6, 7, 8].map(upright)).toEqual([
      "123 456",
      "321 654",
      "654 321",
      "456 123",
      "14 25 36",
      "41 52 63",
      "63 52 41",
      "36 25 14",
    ]);
  });

  test("turns a JPEG, and reads one whose EXIF is damaged as it is stored", () => {
    const plain = tf.io.encodeJpeg(tf.zeros([2, 4, 1], { dtype: "uint8" })).byteStrings()[0];
    const tagged = (tags) => Buffer.concat([hex("ffd8ffe1 0022 457869660000"), tags, plain.subarray(2)]);
    expect(tf.image.read(tagged(exif(6))).shape).toEqual([4, 2, 3]);
    expect(tf.image.read(tagged(Buffer.alloc(26, 9))).shape).toEqual([2, 4, 3]);
  });

  test("lays transparency over the background, or keeps it", () => {
    const palette = png({
      width: 2,
      type: 3,
      rows: [[0, 1]],
      chunks: { PLTE: [9, 9, 9, 200, 0, 0], tRNS: [0] },
    });
    expect(read(palette)).toEqual([
      [
        [255, 255, 255],
        [200, 0, 0],
      ],
    ]);
    expect(read(palette, { background: [0, 50, 0] })[0][0]).toEqual([0, 50, 0]);
    expect(read(png({ width: 1, type: 4, rows: [[200, 51]] }), { background: 0 })).toEqual([[[40, 40, 40]]]);
    expect(read(png({ width: 1, type: 0, rows: [[7]] }), { channels: 4 })).toEqual([[[7, 7, 7, 255]]]);
    expect(read(png({ width: 1, type: 2, rows: [[1, 2, 3]], chunks: { tRNS: [0, 1, 0, 2, 0, 3] } }))).toEqual(
      [[[255, 255, 255]]],
    );
    const gif = Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==", "base64");
    expect(read(gif, { background: 7 })).toEqual([[[7, 7, 7]]]);
  });

  test("keeps 16 bits where the dtype holds them", () => {
    const file = png({ width: 1, depth: 16, type: 0, rows: [[0x12, 0x34]] });
    expect(read(file)).toEqual([[[0x12, 0x12, 0x12]]]);
    expect(read(file, { dtype: "uint16" })).toEqual([[[0x1234, 0x1234, 0x1234]]]);
    expect(read(file, { dtype: "float32" })[0][0][0]).toBeCloseTo(0x1234 / 65535, 6);
  });

  test("uses a BMP's palette", () => {
    const header = `424d 42000000 00000000 3e000000 28000000 02000000 01000000 0100 0100 ${"00".repeat(24)}`;
    expect(read(hex(`${header} 01020300 04050600 80000000`))).toEqual([
      [
        [6, 5, 4],
        [3, 2, 1],
      ],
    ]);
  });

  test("refuses too many pixels from the header alone", () => {
    const huge = png({ width: 10000, height: 10000, type: 0, rows: [] });
    expectError(() => read(huge), "INVALID_ARGUMENT", /10000 x 10000 pixels.*maxPixels/);
    const hugeFrame = hex("474946383961 0100 0100 000000 2c 00000000 ffff ffff 00 02 00 3b");
    expectError(() => read(hugeFrame), "INVALID_ARGUMENT", /65535 x 65535/);
  });

  test("names the file, and what is wrong with it", () => {
    using dir = scratch();
    const heads = {
      WebP: "RIFF\0\0\0\0WEBPVP8 ",
      HEIC: "\0\0\0\x18ftypheic\0\0\0\0mif1heic",
      AVIF: "\0\0\0\x18ftypmif1\0\0\0\0mif1avif",
      TIFF: "II*\0",
      empty: "",
      "not a PNG, JPEG, GIF or BMP": "hello",
      "incomplete PNG": "\x89PNG\r\n\x1a\n\0\0",
      "incomplete JPEG": "\xff\xd8\xff\xe0",
    };
    for (const [named, head] of Object.entries(heads)) {
      writeFileSync(dir.file("a.jpg"), head, "latin1");
      expectError(
        () => read(dir.file("a.jpg")),
        "INVALID_ARGUMENT",
        new RegExp(`tf.image.read: .*a.jpg: .*${named}`),
      );
    }
    expectError(() => read(dir.file("none.png")), "NOT_FOUND", /none.png: no such file/);
  });
});

describe("tf.image.write", () => {
  test("writes what read gives back, and leaks nothing", () => {
    using dir = scratch();
    const before = tf.memory().tensors;
    tf.image.write(dir.file("a.PNG"), [[[0, 0.5, 1.1]]]);
    tf.image.write(dir.file("b.jpg"), [[0.5]], { quality: 100 });
    tf.image.read(dir.file("a.PNG"), { dtype: "float32" }).dispose();
    expect(tf.memory().tensors).toBeLessThanOrEqual(before);
    expect(read(dir.file("a.PNG"))).toEqual([[[0, 127, 255]]]);
    expect(read(dir.file("b.jpg"))).toEqual([[[127, 127, 127]]]);
  });

  test("leaves the old file when it refuses", () => {
    using dir = scratch();
    writeFileSync(dir.file("a.jpg"), "old");
    expectError(() => tf.image.write(dir.file("a.jpg"), [[200]]), "INVALID_ARGUMENT", /from 0 to 1/);
    expectError(
      () => tf.image.write(dir.file("a.jpg"), [[[0, 0, 0, 0]]]),
      "INVALID_ARGUMENT",
      /1 or 3 channels/,
    );
    expectError(() => tf.image.write(dir.file("a.webp"), [[0]]), "INVALID_ARGUMENT", /\.webp/);
    expect([readdirSync(dir.path), readFileSync(dir.file("a.jpg"), "utf8")]).toEqual([["a.jpg"], "old"]);
  });
});
