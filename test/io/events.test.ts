import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { encode } from "../../meta/protos/mod.ts";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { runScript, scratch } from "../support/process.ts";
import {
  expectError,
  hasPython,
  hasShared,
  readJson,
  runPython,
  SHARED,
  tensorFromJson,
} from "../support/shared.ts";

const SEEDED = { seed: 5, numRuns: 60 };

/** The values that come back from what `write` logs. */
function roundTrip(write) {
  using dir = scratch();
  using log = new tf.SummaryWriter(dir.path);
  write(log);
  return [...tf.readEvents(log.path)].map(({ value }) => value);
}

const pixelsOf = (png) => tf.tidy(() => tf.ops.DecodePng(tf.tensor(png, { dtype: "string" })).toArray());

describe("SummaryWriter", () => {
  test("takes JS values, tensors and Variables, and frees what it makes", () => {
    using variable = new tf.Variable([2.5]);
    using half = tf.tensor(0.5, { dtype: "float16" });
    const before = settledMemory().tensors;
    const values = roundTrip((log) => {
      for (const value of [1, 7n, true, half, variable, NaN, -Infinity]) log.scalar("x", value, 0);
    });
    expect(values).toEqual([1, 7, 1, 0.5, 2.5, NaN, -Infinity]);
    expect(tf.memory().tensors).toBe(before);
  });

  test("tags, steps, scalars and text come back as they went in", () => {
    const string = fc.string({ unit: "grapheme", minLength: 1 });
    const entries = fc.array(fc.tuple(string, fc.oneof(fc.float(), string), fc.maxSafeInteger()));
    fc.assert(
      fc.property(entries, (logged) => {
        using dir = scratch();
        using log = new tf.SummaryWriter(dir.path);
        for (const [tag, value, step] of logged)
          log[typeof value === "string" ? "text" : "scalar"](tag, value, step);
        expect([...tf.readEvents(log.path)].map(({ tag, value, step }) => [tag, value, step])).toEqual(
          logged,
        );
      }),
      SEEDED,
    );
  });

  test("a histogram has buckets of equal width", () => {
    const [{ buckets }] = roundTrip((log) => log.histogram("h", [0, 1, 1, 4, NaN], 0, { buckets: 2 }));
    expect(buckets).toEqual([
      { left: 0, right: 2, count: 3 },
      { left: 2, right: 4, count: 1 },
    ]);
  });

  test("a histogram counts every finite value, in ordered buckets", () => {
    fc.assert(
      fc.property(fc.float64Array(), (values) => {
        const finite = [...values].filter(Number.isFinite);
        const [{ count, min, max, buckets }] = roundTrip((log) => log.histogram("h", values, 0));
        expect(count).toBe(finite.length);
        expect(buckets.every(({ left, right }) => left <= right)).toBe(true);
        if (count) expect([min + 0, max + 0]).toEqual([Math.min(...finite) + 0, Math.max(...finite) + 0]);
      }),
      SEEDED,
    );
  });

  test("images may be floats, integers, batches or files", () => {
    using batch = tf.tensor([[[[1, 2, 3]]], [[[4, 5, 6]]]], { dtype: "uint8" });
    const [floats, integers, pair] = roundTrip((log) => {
      for (const image of [[[0, 0.2, 1.5]], [[0, 51, 255]], batch]) log.image("i", image, 0);
    });
    expect(floats).toMatchObject({ width: 3, height: 1 });
    expect(pixelsOf(floats.images[0])).toEqual([[[0], [51], [255]]]);
    expect(integers).toEqual(floats);
    expect(pair.images.map(pixelsOf)).toEqual(batch.toArray());
    expect(roundTrip((log) => log.image("i", floats.images[0], 0))).toEqual([floats]);
  });

  test("refuses bad input, and goes on working", () => {
    const values = roundTrip((log) => {
      expectError(() => log.scalar("x", [1, 2], 0), "INVALID_ARGUMENT", /one number.*\[2\]/);
      expectError(() => log.scalar("x", "1", 0), "INVALID_ARGUMENT", /must be a number/);
      expectError(() => log.scalar("x", 1), "INVALID_ARGUMENT", /the step/);
      expectError(() => log.scalar("x", 1, 0.5), "INVALID_ARGUMENT", /the step/);
      expectError(() => log.scalar("", 1, 0), "INVALID_ARGUMENT", /the tag/);
      expectError(() => log.image("x", [1, 2], 0), "INVALID_ARGUMENT", /height, width/);
      log.scalar("x", 3, 0);
      log.close();
      expectError(() => log.scalar("x", 1, 0), "FAILED_PRECONDITION", /closed/);
    });
    expect(values).toEqual([3]);
  });

  test("loses nothing when the process fails with the writer open", () => {
    using dir = scratch();
    runScript(`new tf.SummaryWriter(${JSON.stringify(dir.path)}).scalar("x", 4, 1); throw new Error("no");`);
    expect([...tf.readEvents(dir.path)]).toMatchObject([{ tag: "x", value: 4, step: 1 }]);
  });

  test.skipIf(!hasPython)(
    "TensorBoard's reader accepts all four kinds",
    () => {
      using dir = scratch();
      using log = new tf.SummaryWriter(dir.path);
      log.scalar("s", 0.5, 3);
      log.histogram("h", [0, 1, 4], 3, { buckets: 2 });
      log.image("i", [[0, 1]], 3);
      log.text("t", "é", 3);
      const source = `
import json, sys
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray
log = EventAccumulator(sys.argv[1]).Reload()
print(json.dumps({tag: [log.SummaryMetadata(tag).plugin_data.plugin_name, event.step, make_ndarray(event.tensor_proto).tolist()]
  for tag in log.Tags()["tensors"] for event in log.Tensors(tag)}, default=lambda b: b[:4].decode(errors="ignore")))`;
      expect(JSON.parse(runPython(source, [dir.path]))).toEqual({
        s: ["scalars", 3, 0.5],
        h: [
          "histograms",
          3,
          [
            [0, 2, 2],
            [2, 4, 1],
          ],
        ],
        i: ["images", 3, ["2", "1", "PNG"]],
        t: ["text", 3, "é"],
      });
    },
    120_000,
  );
});

describe("readEvents", () => {
  test.skipIf(!hasShared)("reads TensorFlow 1's and 2's summaries in one shape", () => {
    const { file, values } = readJson("fixtures/events/expected.json");
    const events = [...tf.readEvents(join(SHARED, "fixtures/events", file))];
    expect(events.length).toBe(values.length);
    for (const [i, { step, wall_time, tag, plugin, value, histo }] of values.entries()) {
      expect(events[i]).toMatchObject({ step, wallTime: wall_time, tag });
      const got = events[i].value;
      const want = value && tf.tidy(() => tensorFromJson(value).toArray());
      if (histo) expect(got).toMatchObject({ min: histo.min, max: histo.max, count: histo.num });
      else if (plugin === "histograms") expect(got.buckets.map(Object.values)).toEqual(want);
      else expect(got).toBe(want);
    }
  });

  test("reads a folder's runs, with many writers in one, and survives a loop of links", () => {
    using dir = scratch();
    for (const [step, run] of ["a/b", "a/b", "a/b", "."].entries()) {
      using log = new tf.SummaryWriter(dir.file(run));
      log.scalar("x", 1, step);
    }
    symlinkSync(dir.path, dir.file("loop"));
    expect(readdirSync(dir.file("a/b")).length).toBe(3);
    expect([...tf.readEvents(dir.path)].map(({ run, step }) => `${run} ${step}`)).toEqual([
      ". 3",
      "a/b 0",
      "a/b 1",
      "a/b 2",
    ]);
  });

  test("remembers a plug-in that is named only the first time", () => {
    using dir = scratch();
    const event = (metadata) =>
      encode("Event", {
        summary: { value: [{ tag: "t", metadata, tensor: { dtype: 7, string_val: ["a"] } }] },
      });
    new tf.RecordWriter(dir.file("e"))
      .write(event({ plugin_data: { plugin_name: "text" } }))
      .write(event())
      .close();
    expect([...tf.readEvents(dir.file("e"))].map(({ value }) => value)).toEqual(["a", "a"]);
  });

  test("a growing file gives what is whole, and a corrupt one DATA_LOSS after what is good", () => {
    using dir = scratch();
    using log = new tf.SummaryWriter(dir.path);
    const ends = [1, 2, 3].map((step) => {
      log.scalar("x", step, step);
      return readFileSync(log.path).length;
    });
    const whole = readFileSync(log.path);
    fc.assert(
      fc.property(fc.nat(whole.length - 1), fc.nat(7), (at, bit) => {
        const good = [1, 2, 3].filter((_, i) => ends[i] <= at);
        writeFileSync(dir.file("cut"), whole.subarray(0, at));
        expect([...tf.readEvents(dir.file("cut"))].map(({ step }) => step)).toEqual(good);

        writeFileSync(
          dir.file("bad"),
          whole.map((byte, i) => (i === at ? byte ^ (1 << bit) : byte)),
        );
        const steps = [];
        const read = () => {
          for (const { step } of tf.readEvents(dir.file("bad"))) steps.push(step);
        };
        expectError(read, "DATA_LOSS", /bad: record \d .* at byte \d+/);
        expect(steps).toEqual(good);
      }),
      SEEDED,
    );
  });

  test("records that are not events are DATA_LOSS", () => {
    using dir = scratch();
    new tf.RecordWriter(dir.file("r")).write(encode("Example", { features: {} })).close();
    expectError(() => [...tf.readEvents(dir.file("r"))], "DATA_LOSS", /byte 0.*readRecords/);
  });
});
