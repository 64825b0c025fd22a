import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as tf from "../../../mod.ts";
import { expectClose, scramble } from "../../nn/cases.ts";
import { KINDS } from "../../nn/kinds.ts";
import { ROOT, scratch } from "../../support/process.ts";
import { hasPython, runPython } from "../../support/shared.ts";

const MATRIX = [
  [0.5, -2, 3],
  [1.5, 0.2, -0.7],
];
const RULES = [
  ["regularizers", "L1L2", { l1: 0.1, l2: 0.3 }, "l1l2"],
  ["regularizers", "OrthogonalRegularizer", { factor: 2.5 }, "orthogonal"],
  ["regularizers", "OrthogonalRegularizer", { mode: "columns" }, "orthogonal"],
  ["constraints", "MaxNorm", {}, "maxNorm"],
  ["constraints", "UnitNorm", { axis: 1 }, "unitNorm"],
  ["constraints", "MinMaxNorm", { minValue: 1.8, maxValue: 2.5, rate: 0.5 }, "minMaxNorm"],
];

function runHere(each) {
  const read = (all) => all.map((value) => value.toArray());
  using layer = scramble(each.make().build(each.isMerge ? each.shapes : each.shapes[0]));
  return tf.tidy(() => {
    const inputs = each.inputs();
    const job = { ...each, inputs: read(inputs), weights: read(layer.weights) };
    const { output, mask, gradients } = each.step(layer, inputs);
    const values = [output, ...gradients, ...layer.weights];
    return {
      job,
      shapes: values.map(({ shape }) => shape),
      values: read(values),
      mask: mask?.toArray() ?? null,
    };
  });
}

test.skipIf(!hasPython)(
  "outputs, masks, gradients, statistics, penalties and constraints match Keras's",
  () => {
    using folder = scratch();
    const here = KINDS.map(runHere);
    const path = join(folder.path, "job.json");
    writeFileSync(
      path,
      JSON.stringify({
        layers: here.map(({ job }) => job),
        matrix: MATRIX,
        rules: RULES.map((rule) => rule.slice(0, 3)),
      }),
    );
    const script = readFileSync(join(ROOT, "test/slow/nn/feed_forward.py"), "utf8");
    const keras = JSON.parse(runPython(script, [path]).trim().split("\n").at(-1));
    const failures = here.flatMap(({ job, shapes, values, mask }, at) => {
      const want = keras.layers[at];
      try {
        expect({ shapes, mask }).toEqual({ shapes: want.shapes, mask: want.mask });
        for (const [i, value] of values.entries()) expectClose(value, want.values[i], 3e-4);
        return [];
      } catch (error) {
        return `${job.name}: ${want.error ?? error.message}`;
      }
    });
    expect(failures).toEqual([]);
    using matrix = tf.tensor(MATRIX);
    for (const [at, [group, , options, name]] of RULES.entries()) {
      using got = tf.nn[group][name](options)(matrix);
      expectClose(got, keras.rules[at], 1e-6);
    }
  },
  300_000,
);
