import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { hasShared, readJson } from "../support/shared.ts";
import { fixture } from "./models.ts";

describe.skipIf(!hasShared)("inspectSavedModel", () => {
  test("lists each weight of a Keras 3 export once, under its layer's name", () => {
    const { variables } = tf.inspectSavedModel(fixture("mnist_cnn"));
    expect(variables[0]).toEqual({
      name: "conv1/kernel",
      dtype: "float32",
      shape: [3, 3, 1, 16],
      trainable: true,
    });
    expect(variables).toHaveLength(14);
    expect(variables.filter(({ trainable }) => !trainable).map(({ name }) => name)).toEqual([
      "norm1/moving_mean",
      "norm1/moving_variance",
      "norm2/moving_mean",
      "norm2/moving_variance",
    ]);
    expect(tf.inspectSavedModel(fixture("lstm")).variables).toHaveLength(4);
  });

  test("gives plain data, and counts the ops inside functions", () => {
    const info = tf.inspectSavedModel(fixture("mnist_cnn"));
    expect(JSON.parse(JSON.stringify(info))).toEqual(info);
    expect(info).toMatchObject({ tags: ["serve"], tensorflowVersion: "2.19.1", missingOps: [] });
    expect(info.ops.Conv2D).toBe(2);
    expect(info.signatures).toEqual(readJson("fixtures/models/mnist_cnn/expected.json").signatures);
  });

  test("reads a TF1 model's MetaGraphs, variables and assets", () => {
    expect(tf.inspectSavedModel(fixture("tf1_legacy"))).toMatchObject({
      tagSets: [["train"], ["serve"]],
      tags: ["serve"],
      assets: ["labels.txt"],
      variables: [{ name: "w", dtype: "float32", shape: [4, 3], trainable: true }, { name: "b" }],
    });
    expect(tf.inspectSavedModel(fixture("tf1_legacy"), { tags: "train" }).signatures).toEqual({});
  });
});
