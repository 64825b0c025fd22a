import { expect, test } from "bun:test";
import * as tf from "../../../mod.ts";
import {
  attrsFromJson,
  difference,
  hasShared,
  isReferenceVersion,
  mapValues,
  readCorpus,
  tensorFromJson,
  toleranceFor,
} from "../../support/shared.ts";

test.skipIf(!hasShared || !isReferenceVersion)(
  "every op gives Python's outputs as a compiled function's result",
  () => {
    // A TensorSummary holds the name of its own node.
    const cases = readCorpus("ops.jsonl").filter(({ op }) => op !== "TensorSummary");
    const judge = ({ op, inputs, attrs, outputs }) => {
      using f = tf.compile((given) => tf.call(op, given, attrsFromJson(attrs)));
      try {
        return difference(f(mapValues(inputs, tensorFromJson)), outputs, toleranceFor(op));
      } catch (error) {
        return error.message;
      }
    };
    const faults = cases.flatMap((item) => {
      const fault = tf.tidy(() => judge(item));
      return fault ? `${item.id}: ${fault}` : [];
    });
    expect(cases.length).toBeGreaterThan(100);
    expect(faults).toEqual([]);
  },
  240_000,
);
