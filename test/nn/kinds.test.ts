import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { asFitDoes, expectClose, scramble } from "./cases.ts";
import { KINDS } from "./kinds.ts";

/** The axes that no weight depends on. */
function freeAxes({ kind, options }, shape) {
  const isGrid = /Conv|Pool|Padding|Crop|Sampling|Resizing|Random|Flatten|Reshape/.test(kind);
  const channels = options.dataFormat ? 1 : shape.length - 1;
  return shape.map((size, axis) => (axis === 0 || (isGrid && axis !== channels) ? null : size));
}

describe("built from unknown sizes and compiled, a layer gives the eager outputs and gradients", () => {
  for (const each of KINDS.filter(({ kind }) => kind !== "Activation")) {
    test(each.name, () => {
      const specs = each.shapes.map((shape) => ({ dtype: "float32", shape: freeAxes(each, shape) }));
      using layer = scramble(each.make().build(each.isMerge ? specs : specs[0]));
      using compiled = tf.compile((inputs) => asFitDoes(() => each.step(layer, inputs)), {
        signature: [specs],
      });
      tf.tidy(() => {
        const inputs = each.inputs();
        const [want, got] = [each.step(layer, inputs), compiled(inputs)].map(({ output, gradients }) => [
          output,
          ...gradients,
        ]);
        expect(got.map(({ shape }) => shape)).toEqual(want.map(({ shape }) => shape));
        for (const [at, value] of got.entries()) expectClose(value, want[at]);
      });
    });
  }
});

for (const [dtype, compute, tolerance] of [
  ["float64", "float64", 1e-4],
  ["mixed_float16", "float16", 0.03],
  ["bfloat16", "bfloat16", 0.2],
]) {
  test(`in ${dtype}, every layer has gradients and gives what it does in float32`, () => {
    const failures = KINDS.flatMap((each) => {
      using plain = each.make();
      using other = each.make({ dtype });
      try {
        tf.tidy(() => {
          // Values that every dtype holds, so that none crosses a threshold by rounding.
          const inputs = each.inputs().map((x) => x.cast("bfloat16").cast("float32"));
          const want = each.step(plain, inputs).output;
          const got = each.step(other.setWeights(plain.weights), inputs).output;
          expect(got.dtype).toBe(compute);
          expectClose(got.cast("float32"), want, tolerance);
        });
        return [];
      } catch (error) {
        return `${each.name}: ${error.message.slice(0, 170)}`;
      }
    });
    expect(failures).toEqual([]);
  });
}

test("making, calling and disposing each kind leaves no tensor behind", () => {
  const round = () => {
    for (const each of KINDS) {
      using layer = each.make();
      const inputs = tf.tidy(each.inputs);
      layer
        .forwardMasked(each.isMerge ? inputs : inputs[0], { training: true, mask: each.mask })
        [Symbol.dispose]();
      tf.dispose(inputs);
    }
  };
  round();
  const before = settledMemory();
  round();
  expect(tf.memory()).toEqual(before);
});
