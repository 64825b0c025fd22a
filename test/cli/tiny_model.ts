// A SavedModel with no variables, small enough to write by hand.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { encode } from "../../meta/protos/mod.ts";

const [FLOAT, STRING, INT64] = [1, 7, 9];
const rows = { dim: [{ size: -1 }] };
const info = (name, dtype, tensor_shape = rows) => ({ name: `${name}:0`, dtype, tensor_shape });
const input = (name, type) => ({
  name,
  op: "Placeholder",
  attr: { dtype: { type }, shape: { shape: rows } },
});
const node = (name, op, type, ...input) => ({ name, op, input, attr: { T: { type } } });

/** A name that would break out of a string, a comment, a label, a folder and a terminal. */
export const HOSTILE = '../a"\\N*/\n`&lt;\u001b[2J';

/** Writes the model into `folder`, and gives that. `extraNodes` join its graph. */
export function writeTinyModel(folder, extraNodes = []) {
  const nodes = [
    input("a", INT64),
    input("b", INT64),
    input("x", FLOAT),
    input("s", STRING),
    node("quotient", "FloorDiv", INT64, "a", "b"),
    node("inverse", "Reciprocal", FLOAT, "x"),
    node("echo", "Identity", STRING, "s"),
    node("half_square", "L2Loss", FLOAT, "x"),
    ...extraNodes,
  ];
  const [x, inverse] = [info("x", FLOAT), info("inverse", FLOAT)];
  const signature_def = {
    serving_default: {
      inputs: { a: info("a", INT64), b: info("b", INT64) },
      outputs: { quotient: info("quotient", INT64) },
    },
    invert: { inputs: { x }, outputs: { inverse } },
    echo: { inputs: { s: info("s", STRING) }, outputs: { s: info("echo", STRING) } },
    loss: { inputs: { x }, outputs: { loss: info("half_square", FLOAT, {}) } },
    [HOSTILE]: { inputs: { [HOSTILE]: x }, outputs: { [HOSTILE]: inverse, "a/b": inverse, a_b: inverse } },
  };
  const graph_def = { node: nodes, versions: { producer: 1000 } };
  const meta_graphs = [{ meta_info_def: { tags: ["serve"] }, graph_def, signature_def }];
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "saved_model.pb"), encode("SavedModel", { meta_graphs }));
  writeFileSync(join(folder, "frozen.pb"), encode("GraphDef", graph_def));
  return folder;
}
