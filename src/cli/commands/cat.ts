/** `tfi cat`: streams records or events as JSON lines. */
import { Buffer } from "node:buffer";
import { stringifyJson } from "../../base/json.ts";
import { readEvents } from "../../io/events/mod.ts";
import { readRecords } from "../../io/records/mod.ts";
import { expandPattern } from "../../io/records/paths.ts";
import { countFlag } from "../arguments.ts";
import { type Command, UsageError } from "../command.ts";
import { holdsEvents, recordsAt, statOf } from "../data_kind.ts";
import { parseRecord, recordToJson } from "../record_json.ts";
import { print } from "../terminal.ts";

const options = {
  limit: { type: "string", short: "n" },
  raw: { type: "boolean" },
  json: { type: "boolean" },
} as const;

/** Lines are written in batches of about this many characters. */
const BATCH = 1 << 16;

export const command: Command<typeof options> = {
  usage: `Usage: tfi cat PATH... [options]

Prints TFRecord files, event files or log folders as JSON, one line for each
record or logged value. Compression is detected, and a PATH may be a pattern.

Options:
  -n, --limit N  Stop after N lines
      --raw      Print each record's bytes as {"b64": ...}, without decoding it
      --json     Changes nothing: the output is always JSON

Examples:
  tfi cat 'data/train-*.tfrecord' --limit 5
  tfi cat logs | jq 'select(.tag == "loss") | .value'`,
  options,
  run({ values, positionals }) {
    if (positionals.length === 0) throw new UsageError("Name a file of records or events.");
    const limit = countFlag("--limit", values.limit) ?? Infinity;
    if (limit > 0) printLines(itemsOf(positionals, values), limit);
  },
};

function* itemsOf(paths: readonly string[], { raw }: { raw?: boolean }): Generator<unknown> {
  for (const path of paths.flatMap((path) => (statOf(path) ? path : expandPattern(path)))) {
    if (raw)
      for (const record of readRecords(recordsAt(path)))
        yield { b64: Buffer.from(record).toString("base64") };
    else if (holdsEvents(path)) yield* readEvents(path);
    else for (const record of readRecords(recordsAt(path))) yield recordToJson(parseRecord(record));
  }
}

function printLines(items: Iterable<unknown>, limit: number): void {
  let lines: string[] = [];
  let [count, size] = [0, 0];
  const flush = () => {
    const batch = lines;
    [lines, size] = [[], 0];
    if (batch.length > 0) print(batch.join("\n"));
  };
  try {
    for (const item of items) {
      lines.push(stringifyJson(item));
      size += lines.at(-1)!.length;
      if (++count === limit) break;
      if (size >= BATCH) flush();
    }
  } finally {
    // What was read before a fault is good.
    flush();
  }
}
