/** Batching, and a server under overload. TFI_BENCH_OVERLOAD_SECONDS sets how long that lasts. */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { Field } from "../harness/compare.ts";
import { bun, DENO, deno, ROOT, SHARED } from "../harness/launch.ts";
import { heading, judge } from "../harness/verdicts.ts";

const SECONDS = process.env.TFI_BENCH_OVERLOAD_SECONDS ?? "60";
const CNN = join(SHARED, "fixtures/models/mnist_cnn");

{
  using field = new Field({ Bun: bun("serve/ours.ts"), Deno: deno("serve/ours.ts") });
  await field.compare("64 callers of a small MLP, one row each", { work: "plain", count: 3200 }, [
    ["Bun:batched", "Bun", 0.33],
    ["Deno:batched", "Deno", 0.33],
  ]);
  await field.compare("One caller of it", { work: "plainAlone", count: 1000 }, [
    ["Bun:batchedAlone", "Bun"],
    ["Deno:batchedAlone", "Deno"],
  ]);
}

heading(`tfi serve, with room for 32 requests, under 256 clients for ${SECONDS} s`);
for (const [subject, runtime] of existsSync(CNN)
  ? Object.entries({ Bun: [process.execPath], Deno: [DENO, "run", "-A"] })
  : []) {
  const printed = execFileSync(
    process.execPath,
    [join(ROOT, "bench/serve/overload.ts"), SECONDS, CNN, ...runtime],
    { encoding: "utf8" },
  );
  const { half, end, statuses } = JSON.parse(printed);
  const growth = (100 * (end - half)) / half;
  judge({
    subject,
    figure: `${(half / 2 ** 20).toFixed(0)} MB to ${(end / 2 ** 20).toFixed(0)} MB (${growth.toFixed(1)}%), ${JSON.stringify(statuses)}`,
    target: "5%, all answered",
    met: growth < 5 && Object.keys(statuses).every((status) => status === "200" || status === "503"),
  });
}
