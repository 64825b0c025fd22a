// Regenerates meta/protos/descriptors.ts and types.ts from the Python TensorFlow that TFI_PYTHON names.
import { writeFileSync } from "node:fs";
import process from "node:process";
import { generate } from "./protos/generate.ts";

const python = process.env.TFI_PYTHON;
if (!python) {
  console.error("Cannot generate the protos: set TFI_PYTHON to a Python that has TensorFlow");
  process.exit(2);
}
for (const [name, source] of Object.entries(generate(python))) {
  writeFileSync(new URL(`../meta/protos/${name}`, import.meta.url), source);
}
