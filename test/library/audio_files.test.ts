import { describe, expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import { expectError } from "../support/shared.ts";

const bytesOf = (array) => Buffer.from(array.buffer);
const chunk = (id, data, size = data.length) =>
  Buffer.concat([
    Buffer.from(id),
    bytesOf(Uint32Array.of(size)),
    Buffer.from(data),
    Buffer.alloc(data.length % 2),
  ]);

function wav(
  data,
  { code = 1, bits = 16, channels = 1, size = undefined, isExtensible = false, extra = [] } = {},
) {
  const fields = [isExtensible ? 0xfffe : code, channels, 8000, 0, 0, 0, (channels * bits) / 8, bits];
  const format = Uint16Array.from(
    isExtensible ? [...fields, 22, bits, 0, 0, code, ...Array(7).fill(0)] : fields,
  );
  const body = Buffer.concat([
    Buffer.from("WAVE"),
    ...extra,
    chunk("fmt ", bytesOf(format)),
    chunk("data", data, size),
    ...extra,
  ]);
  return chunk("RIFF", body, size);
}

function samples(file, options) {
  using sound = tf.audio.read(file, options);
  return [...sound.audio.data()];
}

const HALVES = bytesOf(Int16Array.of(-32768, 16384));

describe("tf.audio.read", () => {
  test("reads every width, plain or extensible, among other chunks", () => {
    const encodings = [
      [[0, 192], { bits: 8 }],
      [HALVES, { bits: 16 }],
      [[0, 0, 128, 0, 0, 64], { bits: 24 }],
      [bytesOf(Int32Array.of(-(2 ** 31), 2 ** 30)), { bits: 32 }],
      [bytesOf(Float32Array.of(-1, 0.5)), { bits: 32, code: 3 }],
      [bytesOf(Float64Array.of(-1, 0.5)), { bits: 64, code: 3 }],
    ];
    for (const [data, format] of encodings) {
      expect(samples(wav(data, format))).toEqual([-1, 0.5]);
      expect(
        samples(wav(data, { ...format, isExtensible: true, extra: [chunk("LIST", [1, 2, 3])] })),
      ).toEqual([-1, 0.5]);
    }
  });

  test("expands A-law and µ-law", () => {
    const sixteen = (data, code) => samples(wav(data, { bits: 8, code })).map((value) => value * 32768);
    expect(sixteen([0xd5, 0x2a], 6)).toEqual([8, -32256]);
    expect(sixteen([0xfe, 0x00], 7)).toEqual([8, -32124]);
  });

  test("reads to the end where a pipe left no size, and refuses a file that is cut short", () => {
    for (const size of [0, 0xffffffff, 0x7ffff000]) expect(samples(wav(HALVES, { size }))).toEqual([-1, 0.5]);
    expect(samples(wav([], { extra: [chunk("LIST", [1, 2])] }), { sampleRate: 16000 })).toEqual([]);
    expectError(() => samples(wav(HALVES).subarray(0, -1)), "INVALID_ARGUMENT", /cut short/);
  });

  test("mixes and repeats channels", () => {
    expect(samples(wav(HALVES, { channels: 2 }), { channels: 1 })).toEqual([-0.25]);
    expect(samples(wav(HALVES), { channels: 2 })).toEqual([-1, -1, 0.5, 0.5]);
  });

  test("names other formats", () => {
    for (const [name, head] of Object.entries({
      MP3: "ID3\x04",
      FLAC: "fLaC",
      Ogg: "OggS",
      M4A: "\0\0\0 ftypM4A ",
    }))
      expectError(
        () => samples(Buffer.from(head)),
        "INVALID_ARGUMENT",
        new RegExp(`tf.audio.read: .*${name}`),
      );
    expectError(() => samples(wav(HALVES, { code: 17 })), "INVALID_ARGUMENT", /IMA ADPCM/);
  });

  test("gives back what write wrote, and leaks nothing", () => {
    using dir = scratch();
    const before = tf.memory().tensors;
    tf.audio.write(dir.file("a.wav"), [0.25, -3], 22050);
    expect(samples(dir.file("a.wav"), { sampleRate: 22050 })).toEqual([0.25, -1]);
    expect(tf.memory().tensors).toBeLessThanOrEqual(before);
  });
});

describe("tf.audio.resample", () => {
  const tone = (hertz, rate) =>
    Float32Array.from({ length: Math.ceil(rate / 4) }, (_, i) => Math.sin((2 * Math.PI * hertz * i) / rate));
  const peak = (x) => x.slice("500:-500").abs().max().item();

  test("keeps a tone within the band, at any pair of rates", () => {
    for (const [from, to] of [
      [44100, 16000],
      [8000, 48000],
      [48000, 16000],
      [8000, 8004],
      [44100, 16001],
      [8000, 22051],
    ]) {
      const hertz = 0.44 * Math.min(from, to);
      expect(
        tf.tidy(() => peak(tf.audio.resample(tone(hertz, from), from, to).sub(tone(hertz, to)))),
      ).toBeLessThan(1e-4);
    }
  });

  test("lowers a tone above the band by 90 dB", () => {
    expect(tf.tidy(() => peak(tf.audio.resample(tone(8050, 44100), 44100, 16000)))).toBeLessThan(
      10 ** (-90 / 20),
    );
  });

  test("compiles with unknown sizes, and has a gradient", () => {
    for (const [from, to] of [
      [3, 2],
      [3001, 2000],
    ]) {
      const slope = tf.grad((x) => tf.audio.resample(x, from, to).square().sum());
      using compiled = tf.compile((x) => slope(x), {
        signature: [{ dtype: "float32", shape: [null, null] }],
      });
      using x = tf.randomUniform([31, 2], { seed: 1 });
      expect(tf.audio.resample(x, from, to).shape).toEqual([21, 2]);
      expect(compiled(x).sub(slope(x)).abs().max().item()).toBeLessThan(1e-5);
    }
  });
});
