import { afterAll, expect, test } from "bun:test";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";

const dir = scratch();
afterAll(() => dir[Symbol.dispose]());

function put(name, content = "") {
  mkdirSync(dirname(dir.file(name)), { recursive: true });
  writeFileSync(dir.file(name), content);
}

/** A grey PNG of one shade, whose size depends on it. */
const png = (shade) =>
  tf.tidy(() => tf.ops.EncodePng(tf.ops.Fill([shade + 1, 3, 1], shade).cast("uint8")).byteStrings()[0]);

for (let i = 0; i < 10; i++) put(`pets/cat/${i}.png`, png(i));
for (let i = 10; i < 15; i++) put(`pets/dog/more/${i}.PNG`, png(i));
for (const stray of [
  ".DS_Store",
  "notes.txt",
  "cat/._0.png",
  "cat/Thumbs.db",
  "__MACOSX/cat/0.png",
  ".git/a.png",
])
  put(`pets/${stray}`);
symlinkSync(dir.file("pets/dog"), dir.file("pets/dog/more/up"));

const open = (options) => tf.Dataset.fromImageFolder(dir.file("pets"), { size: [2, 4], ...options });
const shades = (images) => images.toArray().map(([image]) => image[0][0][0]);

test("images are resized and labelled by their folder, and stray files are passed over", () => {
  using images = open({ shuffle: false });
  expect([images.classNames, images.paths.length, images.cardinality()]).toEqual([["cat", "dog"], 15, 15]);
  expect(images.elementSpec).toEqual([
    { dtype: "float32", shape: [2, 4, 3] },
    { dtype: "int32", shape: [] },
  ]);
  expect(images.toArray().map(([image, label]) => [image[1][3][2], label])).toEqual(
    Array.from({ length: 15 }, (_, i) => [i, i < 10 ? 0 : 1]),
  );
  const firstLabel = (options) =>
    open({ shuffle: false, ...options })
      .take(1)
      .toArray()[0][1];
  expect(firstLabel({ labelMode: "categorical", classNames: ["dog", "cat"] })).toEqual([1, 0]);
  expect(firstLabel({ labelMode: "binary" })).toEqual([0]);
});

test("each pass has a new order, which a seed repeats", () => {
  using images = open({ seed: 1 });
  const first = shades(images);
  expect(shades(images)).not.toEqual(first);
  expect(shades(open({ seed: 1 }))).toEqual(first);
});

test("a split takes a share of each class, and never overlaps", () => {
  const [training, validation] = ["training", "validation"].map((subset, seed) =>
    shades(open({ validationSplit: 0.2, subset, seed })),
  );
  expect(validation.map((shade) => shade < 10)).toEqual([true, true, false]);
  expect([...training, ...validation].sort((a, b) => a - b)).toEqual([...Array(15).keys()]);
});

test("mistakes are named", () => {
  expect(() => open({ validationSplit: 0.2 })).toThrow("subset");
  expect(() => open({ classNames: ["cow"] })).toThrow("cow");
  expect(() => open({ size: [0, 4] })).toThrow();
  expect(() => tf.Dataset.fromImageFolder(dir.file("pets/cat"))).toThrow("no subfolder");
  put("cut/a/x.png", png(9).subarray(0, 40));
  expect(() => tf.Dataset.fromImageFolder(dir.file("cut")).toArray()).toThrow("x.png");
  put("cut/a/y.webp");
  expect(() => tf.Dataset.fromImageFolder(dir.file("cut"))).toThrow("y.webp");
});
