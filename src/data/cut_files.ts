/**
 * tf.data takes a file that is cut inside a gzip stream, or inside a record's header, for a whole one. So
 * the pipeline notes each file that it finishes in a table, and the JS side checks those as the pass goes on.
 */
import { statSync } from "node:fs";
import { cannot } from "../../ffi/error.ts";
import { FileSource, InflatedSource } from "../io/byte_source.ts";
import { endsWithRecord } from "../io/records/detect.ts";
import type { RecordCompression } from "../io/records/format.ts";
import { readRecords } from "../io/records/read_records.ts";
import { raw } from "../ops/raw.ts";
import { eagerly } from "../ops/state.ts";
import { outsideTidy, tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { PassObserver } from "./stream.ts";

/** Throws `DATA_LOSS` unless the file is whole. */
export type Verify = (path: string, compression: RecordCompression) => void;

export const verifyRecords: Verify = (path, compression) => {
  if (compression === "none" && endsWithRecord(path)) return;
  for (const _ of readRecords(path, { compression }));
};

export const verifyLines: Verify = (path, compression) => {
  if (compression === "none") return;
  using source = new InflatedSource(new FileSource(path), compression);
  for (const scratch = new Uint8Array(2 ** 18); source.read(scratch) > 0; );
  if (source.fault) throw cannot(`read ${path}`, source.fault.reason, { code: "DATA_LOSS" });
};

const SET = { key_dtype: "string", value_dtype: "bool" } as const;

export class FinishedFiles implements PassObserver, Disposable {
  readonly #table: Tensor = outsideTidy(() => eagerly(() => raw.AnonymousMutableHashTable(SET)));
  readonly #verify: Verify;
  /** The size and time of each file that was found whole. */
  readonly #whole = new Map<string, string>();

  constructor(verify: Verify) {
    this.#verify = verify;
  }

  /** For a traced function to call. `code` is tf.data's name of the compression. */
  note(path: Tensor, code: unknown): void {
    raw.LookupTableInsertV2(this.#table, raw.StringJoin([code, path], { separator: ":" }), true);
  }

  check(): void {
    tidy(() => {
      const { keys } = raw.LookupTableExportV2(this.#table, { Tkeys: "string", Tvalues: "bool" });
      if (keys.size === 0) return;
      raw.LookupTableRemoveV2(this.#table, keys);
      for (const key of keys.toArray() as string[]) {
        const [code, path] = key.split(/:(.*)/s) as [string, string];
        // A pipe cannot be read again, and another file system not from here.
        const stats = statSync(path, { throwIfNoEntry: false });
        const version = `${stats?.size} ${stats?.mtimeMs}`;
        if (!stats?.isFile() || stats.size === 0 || this.#whole.get(path) === version) continue;
        this.#verify(path, (code.toLowerCase() || "none") as RecordCompression);
        this.#whole.set(path, version);
      }
    });
  }

  [Symbol.dispose](): void {
    this.#table.dispose();
  }
}
