// All that a Model offers, on each published graph model.
import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as tf from "../../../mod.ts";
import { casesOf, expectOutputs, folderOf, GRAPH_MODELS } from "../../model/tfjs_fixtures.ts";
import { scratch, tfi } from "../../support/process.ts";
import { hasPython, hasShared, runPython } from "../../support/shared.ts";

for (const name of GRAPH_MODELS) {
  describe.skipIf(!hasShared)(name, () => {
    const path = join(folderOf(name), "model.json");

    test("runs once its variables are asked for, and is saved", () => {
      using dir = scratch();
      using model = tf.loadModel(path);
      const [{ inputs, outputs }] = casesOf(name);
      expect(model.variables).toEqual([]);
      expectOutputs(model.run(inputs), outputs);
      const serving_default = { fn: (x) => model.run(x), inputs: model.signatures.serving_default.inputs };
      tf.saveModel(dir.file("saved"), { signatures: { serving_default } });
      using saved = tf.loadModel(dir.file("saved"));
      expectOutputs(saved.run(inputs), outputs);
    });

    test("is frozen", () => {
      using model = tf.loadModel(path);
      const [{ inputs, outputs }] = casesOf(name);
      using graph = tf.optimize.freeze(model);
      using frozen = tf.loadModel(graph.toBytes(), { outputs: Object.keys(outputs) });
      expectOutputs(frozen.run(inputs), outputs);
    });

    test("is taken by each command", () => {
      using dir = scratch();
      const [{ inputs, outputs }] = casesOf(name);
      const [[input, value]] = Object.entries(inputs);
      tf.writeNpy(dir.file("x.npy"), value);
      const fed = ["--input", `${input}=@${dir.file("x.npy")}`];
      const commands = [
        ["inspect", path],
        ["types", "--model", path, "--out", dir.file("types.ts")],
        ["run", path, ...fed],
        ["profile", path, ...fed, "--runs", "1"],
        ["optimize", path, ...fed, "--out", dir.file("small.pb")],
        ["convert", path, dir.file("saved")],
      ];
      for (const args of commands) {
        const { status, stdout, stderr } = tfi(args);
        expect([args[0], status === 0 || stderr]).toEqual([args[0], true]);
        if (["inspect", "run", "convert"].includes(args[0]))
          expect(stdout).toContain(Object.keys(outputs)[0]);
      }
      expect(readFileSync(dir.file("types.ts"), "utf8")).toContain(Object.keys(outputs)[0]);
      using saved = tf.loadModel(dir.file("saved"));
      expectOutputs(saved.run(inputs), outputs);
    }, 100_000);
  });
}

for (const name of ["blazeface", "face_detection", "facemesh"]) {
  test.skipIf(!hasShared)(`${name} has a gradient that points uphill`, () => {
    using model = tf.loadModel(folderOf(name));
    const [[input, x]] = Object.entries(casesOf(name)[0].inputs);
    const loss = (x) => Object.values(model.run({ [input]: x }))[0].mean();
    const slope = tf.grad(loss)(x);
    const step = slope.mul(1e-3 / slope.abs().max().item());
    const rise = loss(x.add(step)).item() - loss(x.sub(step)).item();
    expect(rise / (2 * slope.mul(step).sum().item())).toBeCloseTo(1, 0);
  });
}

test.skipIf(!hasShared || !hasPython)(
  "Python loads what tfi convert writes",
  () => {
    using dir = scratch();
    for (const name of GRAPH_MODELS) {
      expect(tfi(["convert", folderOf(name), dir.file(name)]).status).toBe(0);
      tf.writeNpz(dir.file(`${name}.npz`), casesOf(name)[0].inputs);
    }
    const source = `
import sys, numpy as np, tensorflow as tf
for path in sys.argv[1:]:
    model = tf.saved_model.load(path)
    inputs = {name: tf.constant(value) for name, value in np.load(path + ".npz").items()}
    outputs = {name: y.numpy() for name, y in model.signatures["serving_default"](**inputs).items()}
    np.savez(path + ".out.npz", **{name: y.astype("S") if y.dtype == object else y for name, y in outputs.items()})`;
    runPython(
      source,
      GRAPH_MODELS.map((name) => dir.file(name)),
    );
    for (const name of GRAPH_MODELS)
      expectOutputs(tf.readNpz(dir.file(`${name}.out.npz`)), casesOf(name)[0].outputs);
  },
  100_000,
);
