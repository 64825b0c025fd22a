import { describe, expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { constants, deflateSync, gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import * as tf from "../../mod.ts";
import { maskedCrc32c } from "../../src/io/records/crc32c.ts";
import { detectCompression, looksLikeRecords } from "../../src/io/records/detect.ts";
import { RecordReader } from "../../src/io/records/reader.ts";
import { runScript, scratch } from "../support/process.ts";
import { expectError } from "../support/shared.ts";

const COMPRESSIONS = ["none", "gzip", "zlib"];
const ABC = Buffer.from("0300000000000000b099490e6162636e57f121000000000000000029039807d8ea82a2", "hex");
const RUNS = { seed: 5, numRuns: 100 };

const hex = (bytes) => Buffer.from(bytes).toString("hex");
const texts = (files) => Array.from(tf.readRecords(files), (record) => Buffer.from(record).toString());
const noise = (length) => new Uint8Array(length).map((_, i) => Math.imul(i * i + length, 2654435761) >>> 24);

function write(path, records, compression) {
  const writer = new tf.RecordWriter(path, { compression });
  for (const record of records) writer.write(record);
  writer.close();
  return path;
}

/** The records before the fault, in hex, and the error. */
function salvage(path, bytes) {
  writeFileSync(path, bytes);
  const records = [];
  try {
    for (const record of tf.readRecords(path)) records.push(hex(record));
  } catch (error) {
    expect(error.code).toBe("DATA_LOSS");
    return { records, error };
  }
  return { records };
}

describe("readRecords", () => {
  test("records of any size round-trip, and are safe to keep", () => {
    using dir = scratch();
    const records = [0x8b1f, 0, 1, 65_520, 65_521, 262_144, 262_145, 3, 700_000].map(noise);
    for (const compression of COMPRESSIONS) {
      const path = write(dir.file("a"), records, compression);
      expect([detectCompression(path), looksLikeRecords(path)]).toEqual([compression, true]);
      expect([...tf.readRecords(path)].map(hex)).toEqual(records.map(hex));
      expect(texts(write(path, [], compression))).toEqual([]);
    }
  });

  test("the fast checksum of long data is the plain one", () => {
    const agree = (length) => {
      const padded = noise(length + 1);
      expect(maskedCrc32c(padded.subarray(1))).toBe(maskedCrc32c(padded, 1));
    };
    fc.assert(fc.property(fc.integer({ min: 3000, max: 80_000 }), agree), RUNS);
  });

  test("a cut file names the record and the offset", () => {
    using dir = scratch();
    const path = dir.file("a");
    expect(salvage(path, ABC)).toEqual({ records: ["616263", ""] });
    expect(salvage(path, ABC.subarray(0, 17)).error.message).toBe(
      `Cannot read ${path}: record 0 is cut short at byte 0`,
    );
    expect(salvage(path, ABC.subarray(0, 25)).error.message).toMatch("record 1 is cut short at byte 19");
  });

  test("a damaged file never gives a wrong record, nor ends early in silence", () => {
    using dir = scratch();
    const lists = fc.array(fc.uint8Array({ maxLength: 60 }), { minLength: 1 });
    const check = (records, compression, place, bit) => {
      const bytes = readFileSync(write(dir.file("a"), records, compression));
      bytes[place % bytes.length] ^= 1 << bit;
      const got = salvage(dir.file("a"), bytes);
      expect(got.records).toEqual(records.slice(0, got.error && got.records.length).map(hex));
    };
    fc.assert(fc.property(lists, fc.constantFrom(...COMPRESSIONS), fc.nat(), fc.nat(7), check), RUNS);
  });

  test("a gzip file cut anywhere gives every record that it still holds", () => {
    using dir = scratch();
    const words = Array.from({ length: 20 }, (_, i) => `word ${i}`);
    const bytes = readFileSync(write(dir.file("a"), words, "gzip"));
    for (let length = 2; length < bytes.length; length++) {
      const cut = bytes.subarray(0, length);
      const held = salvage(dir.file("a"), gunzipSync(cut, { finishFlush: constants.Z_SYNC_FLUSH }));
      const got = salvage(dir.file("a"), cut);
      expect([got.records, got.error?.code]).toEqual([held.records, "DATA_LOSS"]);
    }
  });

  test("a cut inside a long record keeps those before it", () => {
    using dir = scratch();
    const records = [100_000, 300_000, 100_001, 100_002].map(noise);
    for (const compression of COMPRESSIONS) {
      const bytes = readFileSync(write(dir.file("a"), records, compression));
      const got = salvage(dir.file("a"), bytes.subarray(0, -100));
      expect(got.records).toEqual(records.slice(0, 3).map(hex));
      expect(got.error.message).toMatch(/record 3 .* byte 500049/);
    }
  });

  test("joined compressed files read as one, and what follows them is an error", () => {
    using dir = scratch();
    for (const pack of [gzipSync, deflateSync]) {
      const joined = Buffer.concat([pack(ABC), pack(""), pack(ABC)]);
      expect(salvage(dir.file("a"), joined)).toEqual({ records: ["616263", "", "616263", ""] });
      const { records, error } = salvage(dir.file("a"), Buffer.concat([joined, Buffer.from("junk")]));
      expect([records.length, error.code]).toEqual([4, "DATA_LOSS"]);
    }
  });

  test("a length past the limit is refused", () => {
    using dir = scratch();
    const header = Buffer.alloc(12);
    header.writeBigUInt64LE(2n ** 40n);
    header.writeInt32LE(maskedCrc32c(header, 0, 8), 8);
    for (const bytes of [header, gzipSync(header)]) {
      expect(salvage(dir.file("a"), bytes).error.message).toMatch("past the limit of 1073741824");
    }
    const path = write(dir.file("a"), ["abc"]);
    expectError(() => [...tf.readRecords(path, { maxRecordBytes: 2 })], "DATA_LOSS", /limit of 2/);
  });

  test("globs and shards are read in order, and a path that exists is no pattern", () => {
    using dir = scratch();
    for (const name of ["a-00001-of-00002", "a-00000-of-00002", "b[1]", "b1"]) write(dir.file(name), [name]);
    const shards = ["a-00000-of-00002", "a-00001-of-00002"];
    expect(texts(dir.file("a@2"))).toEqual(shards);
    expect(texts([dir.file("b[1]"), dir.file("a-*")])).toEqual(["b[1]", ...shards]);
    for (const name of ["a@3", "c*", "c"]) expectError(() => tf.readRecords(dir.file(name)), "NOT_FOUND");
    expectError(() => texts(dir.path), "FAILED_PRECONDITION", /folder/);
  });

  test.skipIf(!existsSync("/proc/self/fd"))("an early break closes the file", () => {
    using dir = scratch();
    const path = write(dir.file("a"), ["a", "b"], "gzip");
    const before = readdirSync("/proc/self/fd").length;
    for (let i = 0; i < 50; i++) for (const _ of tf.readRecords(path)) break;
    expect(readdirSync("/proc/self/fd").length).toBeLessThan(before + 10);
  });

  test("a growing file is resumed where its last whole record ended", () => {
    using dir = scratch();
    const path = dir.file("a");
    writeFileSync(path, ABC.subarray(0, 25));
    using first = new RecordReader(path, { allowIncomplete: true });
    expect([hex(first.read()), first.read(), first.incomplete]).toEqual(["616263", undefined, true]);
    appendFileSync(path, ABC.subarray(25));
    using second = new RecordReader(path, { offset: first.offset });
    expect([hex(second.read()), second.read(), second.offset]).toEqual(["", undefined, 35]);
  });
});

describe("RecordWriter", () => {
  test("an older file stays whole until flush or close", () => {
    using dir = scratch();
    const path = write(dir.file("a"), ["old"]);
    const writer = new tf.RecordWriter(path).write("abc");
    expectError(() => writer.write({}), "INVALID_ARGUMENT", /encodeExample/);
    expect(texts(path)).toEqual(["old"]);
    writer.flush();
    expect(texts(path)).toEqual(["abc"]);
    writer.write("").close();
    writer.close();
    expect(hex(readFileSync(path))).toBe(hex(ABC));
    expect(readdirSync(dir.path)).toEqual(["a"]);
    expectError(() => writer.write("x"), "FAILED_PRECONDITION", /closed/);
  });

  for (const [ending, kept] of [
    ["", "new"],
    ["process.exit(0)", "new"],
    ["throw new Error()", "old"],
  ]) {
    test(`a writer left open in a script that ends with "${ending}" leaves the ${kept} file`, () => {
      using dir = scratch();
      const path = write(dir.file("a"), ["old"]);
      runScript(
        `new tf.RecordWriter(${JSON.stringify(path)}, { compression: "gzip" }).write("new"); ${ending}`,
      );
      expect([texts(path), readdirSync(dir.path)]).toEqual([[kept], ["a"]]);
    });
  }

  for (const [name, script, kept] of [
    ["a throw", "using w = open(); w.write('new'); throw new Error();", "old"],
    ["a rejection", "(async () => { using w = open(); await null; w.write('new'); throw 1; })();", "old"],
    ["its end, with a status of 1", "{ using w = open(); w.write('new'); } process.exitCode = 1;", "new"],
    ["its end", "{ using w = open(); w.write('new'); }", "new"],
    [
      "its end, before a later throw",
      "{ using w = open(); w.write('new'); } setTimeout(() => { throw 1; }, 200);",
      "new",
    ],
  ]) {
    test(`a using block that is left by ${name} leaves the ${kept} file`, () => {
      using dir = scratch();
      const path = write(dir.file("a"), ["old"]);
      runScript(`const open = () => new tf.RecordWriter(${JSON.stringify(path)}); ${script}`);
      expect([texts(path), readdirSync(dir.path)]).toEqual([[kept], ["a"]]);
    });
  }
});
