import { describe, test } from "bun:test";
import * as tf from "../../mod.ts";
import { hasShared } from "../support/shared.ts";
import { casesOf, expectOutputs, folderOf, GRAPH_MODELS } from "./tfjs_fixtures.ts";

describe.skipIf(!hasShared)("a published graph model gives tfjs's answers", () => {
  for (const name of GRAPH_MODELS) {
    test(name, async () => {
      using model = tf.loadModel(folderOf(name));
      for (const { inputs, outputs } of casesOf(name)) {
        expectOutputs(model.run(inputs), outputs);
        expectOutputs(await model.runAsync(inputs), outputs);
      }
    });
  }
});
