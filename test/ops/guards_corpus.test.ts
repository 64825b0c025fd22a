// A guard's assertions must let every working call through, however little the graph knows.
import { expect, test } from "bun:test";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import { openCorpus } from "../../scripts/fuzz/corpus.ts";
import { argsOf, attempt } from "../../scripts/fuzz/trial.ts";
import { WAYS } from "../../scripts/fuzz/ways.ts";
import { guardFor } from "../../src/ops/guards.ts";
import { hasShared, SHARED } from "../support/shared.ts";

/** TensorFlow's own shape functions for these refuse an unknown rank. */
const NEEDS_RANKS = /^Fused\w*PadConv2D$/;

test.skipIf(!hasShared)(
  "each guarded op of the corpus runs on inputs of unknown rank",
  () => {
    const casesOf = openCorpus(join(SHARED, "corpus/ops.jsonl"));
    const trials = tf
      .opNames()
      .filter((op) => guardFor(op) && !NEEDS_RANKS.test(op))
      .flatMap((op) => casesOf(op).slice(0, 1))
      .filter((trial) => attempt(trial, "eager"));
    expect(trials.length).toBeGreaterThan(50);
    for (const trial of trials) {
      const shapes = (way) =>
        tf.tidy(() => WAYS[way](trial.op, argsOf(trial), trial.attrs).map(({ shape }) => shape));
      expect([trial.op, shapes("loaded")]).toEqual([trial.op, shapes("eager")]);
    }
  },
  60_000,
);
