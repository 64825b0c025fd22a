/** Reading TFRecord files, with checksums verified. TFI_BENCH_RECORDS_MB sets each file's size. */

import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { RecordWriter } from "../../mod.ts";
import { Field } from "../harness/compare.ts";
import { bun, deno, OUT, python } from "../harness/launch.ts";
import { underEachRuntime } from "../harness/one_shot.ts";
import { heading, judge } from "../harness/verdicts.ts";

const MEGABYTES = Number(process.env.TFI_BENCH_RECORDS_MB ?? 1000);
const PATH = join(OUT, "records.tfrecord");

mkdirSync(OUT, { recursive: true });
try {
  await measure("100-byte", { bytes: 100, perRound: 3000 });
  await measure("100 kB", { bytes: 100_000, perRound: 400 });
} finally {
  rmSync(PATH, { force: true });
}

async function measure(
  label: string,
  { bytes, perRound }: { bytes: number; perRound: number },
): Promise<void> {
  const record = Uint8Array.from({ length: bytes }, () => Math.random() * 256);
  const writer = new RecordWriter(PATH);
  for (let size = 0; size < MEGABYTES * 1e6; size += bytes + 16) writer.write(record);
  writer.close();

  using field = new Field({
    Bun: bun("records/ours.ts", PATH),
    Deno: deno("records/ours.ts", PATH),
    Python: python("records/peer.py", PATH),
  });
  await field.compare(`Reading one ${label} record`, { work: "read", count: perRound }, [
    ["Bun", "Python", 0.5],
    ["Deno", "Python", 0.5],
  ]);

  heading(`Peak memory above idle, reading ${MEGABYTES} MB of ${label} records`);
  for await (const [subject, bytes] of underEachRuntime<number>("records/ours.ts", PATH, "memory"))
    judge({ subject, figure: `${(bytes / 1e6).toFixed(0)} MB`, target: "150 MB", met: bytes < 150e6 });
}
