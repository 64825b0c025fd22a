import { describe, expect, test } from "bun:test";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import * as tf from "../../../mod.ts";
import { ROOT, runFile, scratch } from "../../support/process.ts";
import { hasPython, hasShared, runPython, SHARED } from "../../support/shared.ts";

const MNIST = join(SHARED, "fixtures/data/mnist");
const SLOW = 120_000;

const run = (name, ...args) => runFile(join(ROOT, "examples", name), args);

function output(name, ...args) {
  const { status, stdout, stderr } = run(name, ...args);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout;
}

const lastPercentage = (text) => Number(/([\d.]+)%\n$/.exec(text)[1]);

describe("the training examples", () => {
  test(
    "classifier.ts tells the spirals apart",
    () => {
      expect(lastPercentage(output("classifier.ts"))).toBeGreaterThan(95);
    },
    SLOW,
  );

  test.skipIf(!hasShared)(
    "mnist.ts comes within a point of Keras, from plain and gzipped files",
    () => {
      using dir = scratch();
      for (const name of readdirSync(MNIST)) {
        if (!name.includes("labels")) copyFileSync(join(MNIST, name), dir.file(name));
        else writeFileSync(dir.file(name.replace(".gz", "")), gunzipSync(readFileSync(join(MNIST, name))));
      }
      expect(lastPercentage(output("mnist.ts", dir.path))).toBeGreaterThanOrEqual(95.3);
    },
    SLOW,
  );

  test("mnist.ts names a file that is not IDX", () => {
    using dir = scratch();
    writeFileSync(dir.file("train-images-idx3-ubyte"), "<html>Not found</html>");
    const { status, stderr } = run("mnist.ts", dir.path);
    expect(status).toBe(1);
    expect(stderr).toContain("train-images-idx3-ubyte is not an IDX file");
  });

  test.skipIf(!hasShared || !hasPython)(
    "fine_tune.ts lowers the loss, and Python agrees on its export",
    () => {
      using dir = scratch();
      const source = join(SHARED, "fixtures/models/mnist_cnn");
      const printed = output("fine_tune.ts", source, MNIST, dir.file("tuned"));
      const [before, after] = [...printed.matchAll(/test loss ([\d.]+)/g)].map((match) => Number(match[1]));
      expect(after).toBeLessThan(before);

      using image = tf.tensor(
        Float32Array.from({ length: 3 * 784 }, (_, i) => (i % 17) / 16),
        { shape: [3, 28, 28, 1] },
      );
      tf.writeNpy(dir.file("image.npy"), image);
      const logitsOf = (path) => {
        using model = tf.loadSavedModel(path);
        using outputs = model.run({ image });
        return Object.values(outputs)[0].toArray().flat();
      };
      const ours = logitsOf(dir.file("tuned"));
      const theirs = JSON.parse(
        runPython(
          `import sys, numpy, tensorflow as tf
model = tf.saved_model.load(sys.argv[1])
print(model.signatures["serving_default"](image=tf.constant(numpy.load(sys.argv[2])))["logits"].numpy().ravel().tolist())`,
          [dir.file("tuned"), dir.file("image.npy")],
        ),
      );
      expect(theirs).toHaveLength(30);
      for (const [i, logit] of theirs.entries()) expect(ours[i]).toBeCloseTo(logit, 3);
      expect(ours).not.toEqual(logitsOf(source));
    },
    SLOW,
  );
});
