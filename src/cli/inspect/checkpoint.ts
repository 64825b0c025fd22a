/** The names, shapes and sizes in a checkpoint, or one of its tensors. */

import { inspect as display } from "node:util";
import { showShape } from "../../../meta/show.ts";
import { escapeLine } from "../../base/escape.ts";
import { readCheckpoint } from "../../io/checkpoint/mod.ts";
import { tensorToJson } from "../../io/tensor_json.ts";
import { elementCount } from "../../tensor/values.ts";
import { section } from "../describe_op.ts";
import { plural, showBytes } from "../wording.ts";
import type { Inspector, Report } from "./inspector.ts";

export const inspect: Inspector = (path, { tensor }) => {
  if (tensor !== undefined) return tensorReport(path, tensor);
  using reader = readCheckpoint(path);
  const { prefix } = reader;
  const bytes = reader.byteSize();
  const tensors = reader.list().map((entry) => ({ ...entry, bytes: reader.byteSize(entry.name) }));
  const elements = tensors.reduce((sum, { shape }) => sum + elementCount(shape), 0);
  const rows = tensors.map(({ name, dtype, shape, bytes }) => [
    name,
    dtype,
    showShape(shape),
    showBytes(bytes),
  ]);
  return {
    json: () => ({ kind: "checkpoint", prefix, elements, bytes, tensors }),
    text: () => [
      `Checkpoint ${escapeLine(prefix)}: ${plural(tensors.length, "tensor")}, ${plural(elements, "element")}, ${showBytes(bytes)}`,
      section("Tensors", rows),
    ],
  };
};

function tensorReport(path: string, name: string): Report {
  const read = () => {
    using reader = readCheckpoint(path);
    return reader.get(name);
  };
  return {
    json() {
      using x = read();
      return { name, ...tensorToJson(x) };
    },
    text() {
      using x = read();
      return [`${escapeLine(name)}: ${display(x)}`];
    },
  };
}
