// Run by checkpoint.test.ts in a process of its own, as a fault here would be an abort.
import { deepStrictEqual } from "node:assert";
import { readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import * as tf from "../../mod.ts";
import { editRows } from "../../src/io/checkpoint/table.ts";
import { scratch } from "../support/process.ts";

using dir = scratch();
const prefix = dir.file("c");
const stored = [[[1, 2]], [[3, 4]], ["a", "bc"], [5n]].map((value) => tf.tensor(value));
tf.ops.SaveV2(prefix, ["p", "p", "s", "x"], ["2 2 0,1:-", "2 2 1,1:-", "", ""], stored);

const readAll = () =>
  tf.tidy(() => Object.values(tf.readCheckpoint(prefix).getAll()).map((x) => x.toArray()));
const whole = readAll();

/** Checks each damaged copy of a file. `mayDiffer` is for damage that the checksums were made to match. */
function check(file, damage, { mayDiffer = false, numRuns = 200 } = {}) {
  const original = readFileSync(file);
  const survives = fc.property(fc.nat(9999), fc.nat(255), (at, byte) => {
    writeFileSync(
      file,
      damage(
        original.map((same) => same),
        at,
        byte,
      ),
    );
    try {
      const values = readAll();
      if (!mayDiffer) deepStrictEqual(values, whole);
    } catch (error) {
      if (!(error instanceof tf.TensorFlowError) || (!mayDiffer && error.code !== "DATA_LOSS")) throw error;
    }
  });
  fc.assert(survives, { seed: 5, numRuns });
  writeFileSync(file, original);
}

const overwrite = (bytes, at, byte) => bytes.fill(byte, at % bytes.length, (at % bytes.length) + 1);

for (const file of [`${prefix}.index`, `${prefix}.data-00000-of-00001`]) {
  check(file, overwrite);
  check(file, (bytes, at) => bytes.subarray(0, at % bytes.length));
}

function editEntry(index, at, byte) {
  let row = 0;
  editRows(index, ([, value]) => row++ === at % 6 && overwrite(value, Math.floor(at / 6), byte >> (at % 7)));
  return index;
}
check(`${prefix}.index`, editEntry, { mayDiffer: true, numRuns: 1500 });
console.log("survived");
