import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import {
  attrsFromJson,
  difference,
  hasShared,
  isReferenceVersion,
  mapValues,
  readCorpus,
  tensorFromJson,
  toleranceFor,
} from "../support/shared.ts";

const run = ({ op, inputs, attrs }) => tf.call(op, mapValues(inputs, tensorFromJson), attrsFromJson(attrs));

/** The cases for which `judge` names a fault. */
function faults(file, judge) {
  const cases = readCorpus(file);
  expect(cases.length).toBeGreaterThan(100);
  return cases.flatMap((item) => {
    const fault = tf.tidy(() => judge(item));
    return fault ? [`${item.id}: ${fault}`] : [];
  });
}

describe.skipIf(!hasShared || !isReferenceVersion)("the corpus", () => {
  test("every op gives Python's outputs", () => {
    const judge = (item) => {
      try {
        return difference(run(item), item.outputs, toleranceFor(item.op));
      } catch (error) {
        return error.message;
      }
    };
    expect(faults("ops.jsonl", judge)).toEqual([]);
  });

  test("every mistake gives Python's status code", () => {
    const judge = (item) => {
      try {
        run(item);
        return "no error";
      } catch (error) {
        const right = error instanceof tf.TensorFlowError && error.code === item.code && error.op === item.op;
        return right ? undefined : `want ${item.code}, got ${error.code}: ${error.message}`;
      }
    };
    expect(faults("errors.jsonl", judge)).toEqual([]);
  });
});
