/** Makes the calls, and announces each on descriptor 3 first, so that the parent knows which one was fatal. */
import { writeSync } from "node:fs";
import process from "node:process";
import * as tf from "../../mod.ts";
import { openCorpus } from "./corpus.ts";
import { invent } from "./invent.ts";
import { withMistake } from "./mistake.ts";
import { Random } from "./random.ts";
import { asksTooMuch, attempt, showTrial } from "./trial.ts";
import type { WayName } from "./ways.ts";

export interface Job {
  readonly ops: readonly string[];
  /** The number of the first op's first call. */
  readonly from: number;
  readonly calls: number;
  readonly seed: string;
  readonly corpus: string;
  /** Each call takes one of these. */
  readonly ways: readonly WayName[];
}

const { ops, from, calls, seed, corpus, ways }: Job = JSON.parse(process.argv[2]!);
const casesOf = openCorpus(corpus);

for (const op of ops) {
  const def = tf.opDef(op);
  const working = casesOf(op);
  const known = working.length > 0;
  for (let call = op === ops[0] ? from : 0; call < calls; call++) {
    const random = new Random(`${seed} ${op} ${call}`);
    const invented = working.length === 0 || (!known && random.below(4) === 0);
    let trial = invented ? invent(def, random) : random.pick(working);
    if (!invented || random.below(2) === 0) trial = withMistake(def, trial, random);
    if (asksTooMuch(trial)) continue;
    const way = random.pick(ways);
    writeSync(3, `${op}\t${call}\t${way}: ${showTrial(trial)}\n`);
    if (attempt(trial, way) && invented) working.push(trial);
  }
}
