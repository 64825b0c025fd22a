/** Reading a CSV file in batches, and the memory that reading strings from a .npy file takes. */

import { mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeNpy } from "../../mod.ts";
import { Field } from "../harness/compare.ts";
import { bun, deno, OUT, python } from "../harness/launch.ts";
import { underEachRuntime } from "../harness/one_shot.ts";
import { heading, judge } from "../harness/verdicts.ts";

const [CSV, NPY] = [join(OUT, "rows.csv"), join(OUT, "strings.npy")];
const CITIES = ["Lisbon", "Oslo", "Nairobi", "Lima", "Hanoi"];

mkdirSync(OUT, { recursive: true });
try {
  await measureCsv();
  await measureNpy();
} finally {
  for (const path of [CSV, NPY]) rmSync(path, { force: true });
}

async function measureCsv(): Promise<void> {
  const row = (id: number) => {
    const measures = [1, 10, 100, 1000].map((scale) => (scale * Math.random()).toFixed(3));
    return [id, CITIES[id % CITIES.length], ...measures, id % 90, id % 2].join();
  };
  const rows = Array.from({ length: 200_000 }, (_, id) => row(id));
  writeFileSync(CSV, `id,city,a,b,c,d,age,label\n${rows.join("\n")}\n`);
  using field = new Field({
    Bun: bun("data/ours.ts", CSV),
    Deno: deno("data/ours.ts", CSV),
    Python: python("data/peer.py", CSV),
  });
  const works = { large: "in batches of 1,024", shuffled: "shuffled, in batches of 1,024" };
  for (const [work, how] of Object.entries(works)) {
    await field.compare(`200,000 CSV rows of 8 columns, ${how}`, { work, count: 1 }, [
      ["Bun", "Python", 0.2],
      ["Deno", "Python", 0.2],
    ]);
  }
}

async function measureNpy(): Promise<void> {
  writeNpy(
    NPY,
    Array.from({ length: 1e6 }, (_, i) => `word${i}`),
  );
  const { size } = statSync(NPY);
  heading(`Peak memory above idle, reading a .npy file of strings of ${(size / 2 ** 20).toFixed(0)} MB`);
  for await (const [subject, bytes] of underEachRuntime<number>("data/ours.ts", NPY))
    judge({
      subject,
      figure: `${(bytes / size).toFixed(1)}x the file`,
      target: "5x",
      met: bytes <= 5 * size,
    });
}
