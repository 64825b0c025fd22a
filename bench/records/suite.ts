/** Reading TFRecord files, with checksums verified. TFI_BENCH_RECORDS_MB sets each file's size. */

import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { RecordWriter } from "../../mod.ts";
import { Field, verdict } from "../harness/compare.ts";
import { bun, deno, OUT, python } from "../harness/launch.ts";

const MEGABYTES = Number(process.env.TFI_BENCH_RECORDS_MB ?? 1000);
const PATH = join(OUT, "records.tfrecord");

mkdirSync(OUT, { recursive: true });
try {
  await measure("100-byte", { bytes: 100, perRound: 10_000 });
  await measure("100 kB", { bytes: 100_000, perRound: 1000 });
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
  reportMemory(label);
}

function reportMemory(label: string): void {
  console.log(`\nPeak memory above idle, reading ${MEGABYTES} MB of ${label} records`);
  for (const [name, start] of Object.entries({ Bun: bun, Deno: deno })) {
    const launch = start("records/ours.ts", PATH, "memory");
    if ("absent" in launch) continue;
    const [command, ...args] = launch.command;
    const growth = Number.parseFloat(spawnSync(command!, args, { encoding: "utf8" }).stdout) / 1e6;
    console.log(`  ${name.padEnd(30)}${growth.toFixed(0)} MB  ${verdict(growth < 150, "150 MB")}`);
  }
}
