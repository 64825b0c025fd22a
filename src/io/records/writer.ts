import process from "node:process";
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { fileError } from "../../base/file_errors.ts";
import { checkChoice, checkOptions, refuseOptions } from "../../base/options.ts";
import { localPath } from "../../base/paths.ts";
import { StagedFile } from "../../base/staged_file.ts";
import { Deflater } from "../deflater.ts";
import { confirmReplacements, replaceOnTrial, undoReplacements } from "../replacements.ts";
import { maskedCrc32c } from "./crc32c.ts";
import {
  COMPRESSIONS,
  FOOTER_BYTES,
  HEADER_BYTES,
  MAX_RECORD_BYTES,
  type RecordCompression,
} from "./format.ts";

/** Options of a {@link RecordWriter}. */
export interface RecordWriterOptions {
  /** The default is "none", whatever the file's name. */
  compression?: RecordCompression;
}

const BUFFER_BYTES = 1 << 16;

/**
 * Writes a TFRecord file. An older file at the path stays whole until the first `flush` or `close`
 * replaces it in one step. A writer that is left open is closed when the process exits. The older file stays
 * if an uncaught error is what ends the program, or the writer's `using` block.
 *
 * @example
 * ```ts
 * using writer = new tf.RecordWriter("train.tfrecord.gz", { compression: "gzip" });
 * writer.write(tf.encodeExample({ id: 7n, name: "a" }));
 * ```
 */
export class RecordWriter implements Disposable {
  static #open: Set<RecordWriter> | undefined;

  /** The path that it was given. */
  readonly path: string;
  readonly #file: StagedFile;
  readonly #deflater: Deflater | undefined;
  readonly #buffer = new Uint8Array(BUFFER_BYTES);
  readonly #view = new DataView(this.#buffer.buffer);
  #used = 0;
  #closed = false;

  constructor(file: string | URL, options: RecordWriterOptions = {}) {
    const path = localPath(file, "write records");
    checkOptions(`write ${path}`, options, ["compression"]);
    const compression = checkChoice(
      `write ${path}`,
      "compression",
      options.compression ?? "none",
      COMPRESSIONS,
    );
    this.path = path;
    confirmReplacements();
    try {
      this.#file = new StagedFile(path);
    } catch (cause) {
      throw fileError(`write ${path}`, cause);
    }
    if (compression !== "none") this.#deflater = new Deflater(compression);
    RecordWriter.#closeAtExit(this);
  }

  /** Adds one record. A string is written as UTF-8. */
  write(record: Uint8Array | string, ...extra: []): this {
    if (extra.length > 0) refuseOptions(`write ${this.path}`, record, extra);
    const bytes = typeof record === "string" ? new TextEncoder().encode(record) : record;
    if (!(bytes instanceof Uint8Array)) {
      throw invalid(
        `Cannot write ${this.path}: a record is a Uint8Array or a string, not ${show(record)}. Turn an object into one with encodeExample`,
      );
    }
    if (bytes.length > MAX_RECORD_BYTES) {
      throw invalid(
        `Cannot write ${this.path}: the record has ${bytes.length} bytes, past the limit of ${MAX_RECORD_BYTES}`,
      );
    }
    return this.#guarded(() => this.#append(bytes));
  }

  /** Makes the records so far readable at the path. A compressed file lacks its ending until `close`. */
  flush(): this {
    return this.#guarded(() => {
      this.#drain();
      this.#file.publish();
    });
  }

  /** Finishes the file. Closing twice is harmless. */
  close(): void {
    if (this.#closed) return;
    this.#guarded(() => {
      this.#drain(true);
      this.#file.publish();
    });
    this.#release();
  }

  /** The same as `close`. */
  dispose(): void {
    this.close();
  }

  [Symbol.dispose](): void {
    if (this.#file.replaces && !this.#closed) replaceOnTrial(this.path, () => this.close());
    else this.close();
  }

  #append(bytes: Uint8Array): void {
    const fits = HEADER_BYTES + bytes.length + FOOTER_BYTES <= BUFFER_BYTES - this.#used;
    if (!fits) this.#drain();
    const start = this.#used;
    this.#putInt32(bytes.length);
    this.#putInt32(0);
    this.#putInt32(maskedCrc32c(this.#buffer, start, start + 8));
    if (bytes.length + FOOTER_BYTES <= BUFFER_BYTES - this.#used) {
      this.#buffer.set(bytes, this.#used);
      this.#used += bytes.length;
    } else {
      this.#drain();
      this.#emit(bytes, false);
    }
    this.#putInt32(maskedCrc32c(bytes));
  }

  #putInt32(value: number): void {
    this.#view.setInt32(this.#used, value, true);
    this.#used += 4;
  }

  #drain(isLast = false): void {
    this.#emit(this.#buffer.subarray(0, this.#used), isLast);
    this.#used = 0;
  }

  #emit(bytes: Uint8Array, isLast: boolean): void {
    this.#file.write(this.#deflater?.add(bytes, isLast) ?? bytes);
  }

  /** After a failure the file may end inside a record, so the writer is given up. */
  #guarded(action: () => void): this {
    if (this.#closed) {
      throw new TensorFlowError(
        "FAILED_PRECONDITION",
        `Cannot write ${this.path}: the RecordWriter is closed`,
      );
    }
    try {
      action();
      return this;
    } catch (cause) {
      this.#release();
      throw fileError(`write ${this.path}`, cause);
    }
  }

  #release(): void {
    this.#closed = true;
    RecordWriter.#open?.delete(this);
    this.#file.close();
  }

  static #closeAtExit(writer: RecordWriter): void {
    if (!RecordWriter.#open) {
      RecordWriter.#open = new Set();
      const closeAll = (code: unknown) => {
        const failed = Boolean(Number(code ?? 0));
        for (const open of RecordWriter.#open!) open.#exit(failed);
        if (failed) undoReplacements();
        confirmReplacements();
      };
      // A program that runs to its end has thrown nothing, whatever its status.
      process.on("beforeExit", confirmReplacements);
      // Deno emits no "exit" for its own exit function, nor for an uncaught error, which only the
      // monitor sees.
      process.on("exit", closeAll).on("uncaughtExceptionMonitor", () => {
        if (process.listenerCount("uncaughtException") === 0) closeAll(1);
      });
      (globalThis as Partial<EventTarget>).addEventListener?.("unload", () => closeAll(process.exitCode));
    }
    RecordWriter.#open.add(writer);
  }

  #exit(failed: boolean): void {
    try {
      // Half the output of a program that failed must not replace a whole file.
      if (failed && this.#file.replaces) this.#release();
      else this.close();
    } catch (error) {
      console.error((error as Error).message);
      process.exitCode ||= 1;
    }
  }
}
