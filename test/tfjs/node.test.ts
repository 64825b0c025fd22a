// What tfjs-node adds to TensorFlow.js.
import { describe, expect, test } from "bun:test";
import { readdirSync, rmSync } from "node:fs";
import * as tf from "../../mod.ts";
import { nodeAdditions } from "../../src/tfjs/mod.ts";
import { settledMemory } from "../support/memory.ts";
import { scratch } from "../support/process.ts";
import * as js from "./tfjs.ts";

const { node, io, version } = nodeAdditions(js);

test("the version names tfjs-node", () => {
  expect(version["tfjs-node"]).toBe(js.version.tfjs);
});

describe("images", () => {
  const image = js.range(0, 192, 1, "int32").reshape([8, 8, 3]);

  test("come back from a PNG as they were, and leave nothing behind", async () => {
    image.sum().dispose();
    const before = [js.memory().numTensors, settledMemory()];
    const bytes = await node.encodePng(image);
    js.tidy(() => {
      for (const decoded of [node.decodePng(bytes), node.decodeImage(Buffer.from(bytes))])
        expect([decoded.dtype, decoded.arraySync()]).toEqual(["int32", image.arraySync()]);
      expect(node.decodeImage(bytes, 1).shape).toEqual([8, 8, 1]);
    });
    expect([js.memory().numTensors, tf.memory()]).toEqual(before);
  });

  test("come back from a JPEG nearly so", async () => {
    const bytes = await node.encodeJpeg(image, "rgb", 100);
    expect(node.decodeJpeg(bytes).sub(image).abs().max().arraySync()).toBeLessThan(16);
    expect(node.decodeJpeg(bytes, 1, 2).shape).toEqual([4, 4, 1]);
  });

  test("have frames if they are GIFs", () => {
    const gif = Buffer.from("R0lGODlhAQABAIAAAP8AAAAAACwAAAAAAQABAAACAkQBADs=", "base64");
    expect(node.decodeGif(gif).arraySync()).toEqual([[[[255, 0, 0]]]]);
    expect(node.decodeImage(gif).shape).toEqual([1, 1, 1, 3]);
    expect(node.decodeImage(gif, 3, "int32", false).shape).toEqual([1, 1, 3]);
  });

  test("are read from a BMP", () => {
    const bmp = Buffer.alloc(58);
    bmp.write("BM");
    for (const [at, value] of Object.entries({
      2: 58,
      10: 54,
      14: 40,
      18: 1,
      22: 1,
      26: 0x180001,
      54: 0x010203,
    }))
      bmp.writeInt32LE(value, Number(at));
    expect(node.decodeBmp(bmp).arraySync()).toEqual([[[1, 2, 3]]]);
  });

  test("are refused if they are damaged, or no bytes", async () => {
    const bytes = await node.encodePng(image);
    expect(() => node.decodeImage(bytes.slice(0, 40))).toThrow(/^Cannot/);
    expect(() => node.decodeImage("photo.png")).toThrow("expected a file's bytes");
  });
});

describe("a layers model", () => {
  const x = js.linspace(-1, 1, 8).reshape([8, 1]);
  const y = x.mul(2);

  function line() {
    const model = js.sequential({
      layers: [js.layers.dense({ units: 1, inputShape: [1], kernelInitializer: "zeros" })],
    });
    model.compile({ optimizer: js.train.momentum(0.3, 0.1), loss: "meanSquaredError" });
    return model;
  }

  test("trains, is saved to a folder, and loads with its optimizer", async () => {
    using dir = scratch();
    const model = line();
    const { history } = await model.fit(x, y, { epochs: 20, verbose: 0 });
    expect(history.loss.at(-1)).toBeLessThan(0.001);

    await model.save(`file://${dir.file("new/model")}`, { includeOptimizer: true });
    expect(readdirSync(dir.file("new/model")).sort()).toEqual(["model.json", "weights.bin"]);
    const json = dir.file("new/model/model.json");
    for (const source of [`file://${json}`, io.fileSystem(json)]) {
      const loaded = await js.loadLayersModel(source);
      expect(loaded.predict(x).arraySync()).toEqual(model.predict(x).arraySync());
      expect(loaded.optimizer.getClassName()).toBe("Momentum");
    }

    rmSync(dir.file("new/model/weights.bin"));
    await expect(js.loadLayersModel(`file://${json}`)).rejects.toThrow(/weights\.bin/);
    await expect(js.loadLayersModel(`file://${dir.file("none.json")}`)).rejects.toThrow(
      /none\.json: no such file/,
    );
  });

  test("logs to TensorBoard", async () => {
    using dir = scratch();
    const callbacks = node.tensorBoard(dir.path, { updateFreq: "batch", histogramFreq: 1 });
    const model = line();
    await model.fit(x, y, { epochs: 1, batchSize: 4, validationData: [x, y], verbose: 0, callbacks });
    const weights = model.weights.map(({ name }) => `${name} 0`);
    expect(loggedIn(dir.file("train"))).toEqual(["batch_loss 1", "batch_loss 2", "epoch_loss 1", ...weights]);
    expect(loggedIn(dir.file("val"))).toEqual(["epoch_loss 1"]);
  });
});

const loggedIn = (folder) => [...tf.readEvents(folder)].map(({ tag, step }) => `${tag} ${step}`);

test("a summary writer takes numbers and tensors", () => {
  using dir = scratch();
  const writer = node.summaryFileWriter(dir.path);
  writer.scalar("a", 0.5, 1);
  writer.scalar("a", js.scalar(2), 2);
  writer.histogram("b", js.range(0, 9), 3, 4);
  writer.flush();
  expect(loggedIn(dir.path)).toEqual(["a 1", "a 2", "b 3"]);
});

test("a SavedModel is described, and runs on a list or an object of tensors", async () => {
  using dir = scratch();
  const path = dir.file("model");
  const inputs = { ids: { dtype: "int64", shape: [null] }, x: { dtype: "float32", shape: [null] } };
  const fn = ({ ids, x }) => ({ next: ids.add(1), twice: x.mul(2) });
  tf.saveModel(path, { signatures: { serving_default: { fn, inputs } } });

  const [{ tags, signatureDefs }] = await node.getMetaGraphsFromSavedModel(path);
  expect(tags).toEqual(["serve"]);
  expect(signatureDefs.serving_default.inputs.ids).toMatchObject({ dtype: "int32", tfDtype: "DT_INT64" });

  const model = await node.loadSavedModel(path);
  const given = { ids: js.tensor([4], [1], "int32"), x: js.tensor([1.5]) };
  expect(model.predict([given.ids, given.x]).map((each) => each.arraySync())).toEqual([[5], [3]]);
  expect(model.predict(given).next.dtype).toBe("int32");
  expect(model.execute(given, "twice").arraySync()).toEqual([3]);
  expect(() => model.predict(given.x)).toThrow("it takes 2 inputs");
  expect(node.getNumOfSavedModels()).toBe(1);
  model.dispose();
  expect(node.getNumOfSavedModels()).toBe(0);
  await expect(node.loadSavedModel(path, ["serve"], "other")).rejects.toThrow("It has serving_default");
});
