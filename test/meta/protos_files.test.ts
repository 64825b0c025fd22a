import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { create, decode, encode, formatText, parseText } from "../../meta/protos/mod.ts";
import { generate } from "../../scripts/protos/generate.ts";
import { tensorFlowVersion } from "../../scripts/protos/python_protos.ts";
import { ROOT } from "../support/process.ts";

const MODELS = join(ROOT, "../shared/fixtures/models");
const python = process.env.TFI_PYTHON;

test.skipIf(!python || tensorFlowVersion(python) !== "2.19.1")(
  "the generated descriptors and types are fresh (else run scripts/generate_protos.ts)",
  () => {
    for (const [name, source] of Object.entries(generate(python))) {
      expect(readFileSync(join(ROOT, "meta/protos", name), "utf8")).toBe(source);
    }
  },
);

describe.skipIf(!existsSync(MODELS))("files that TensorFlow wrote", () => {
  test("a graph in text is the same as in binary, and prints as it was written", () => {
    const text = readFileSync(join(MODELS, "frozen_pbtxt/model.pbtxt"), "utf8");
    const graph = decode("GraphDef", readFileSync(join(MODELS, "frozen_pb/model.pb")));
    expect(parseText("GraphDef", text)).toEqual(graph);
    // Python escapes single quotes, which need no escape.
    expect(formatText("GraphDef", graph)).toBe(text.replaceAll("\\'", "'"));
  });

  test("each SavedModel survives both formats", () => {
    const paths = readdirSync(MODELS).map((name) => join(MODELS, name, "saved_model.pb"));
    const files = paths.filter((path) => existsSync(path)).map((path) => readFileSync(path));
    expect(files.length).toBeGreaterThan(0);
    for (const bytes of files) {
      const model = decode("SavedModel", bytes);
      expect(encode("SavedModel", model).length).toBe(bytes.length);
      expect(create("SavedModel", model)).toEqual(model);
      expect(parseText("SavedModel", formatText("SavedModel", model))).toEqual(model);
    }
  });
});
