/** Reads one record file, keeping track of where each record is. */
import { Buffer } from "node:buffer";
import { TensorFlowError } from "../../../ffi/error.ts";
import { type ByteSource, FileSource, InflatedSource, readAtLeast } from "../byte_source.ts";
import { maskedCrc32c } from "./crc32c.ts";
import {
  compressionOf,
  FOOTER_BYTES,
  HEADER_BYTES,
  int32At,
  isHeader,
  MAX_RECORD_BYTES,
  type RecordCompression,
} from "./format.ts";

export interface RecordReaderOptions {
  compression?: RecordCompression;
  maxRecordBytes?: number;
  /** Where to start: an earlier reader's `offset`. */
  offset?: number;
  /** The number of the record at `offset`, for messages. */
  index?: number;
  /** For a file that is still being written: an incomplete last record ends it, and sets `incomplete`. */
  allowIncomplete?: boolean;
}

const BUFFER_BYTES = 1 << 18;
/** From this length on, a system call for each record costs less than a copy from the buffer. */
const LONG_BYTES = 1 << 15;

/** Once `read` has given undefined or thrown, the file is closed. To read on, open another at `offset`. */
export class RecordReader implements Disposable {
  readonly compression: RecordCompression;
  /** Where the next record starts, in decompressed bytes. */
  offset: number;
  /** The next record's number, from 0. */
  index: number;
  /** Whether the file ended inside a record. */
  incomplete = false;

  readonly #path: string;
  readonly #file: FileSource;
  readonly #source: ByteSource;
  readonly #limit: number;
  readonly #allowIncomplete: boolean;
  readonly #buffer = new Uint8Array(BUFFER_BYTES);
  #start = 0;
  #end = 0;
  #skip = 0;
  #closed = false;

  constructor(path: string, options: RecordReaderOptions = {}) {
    this.#path = path;
    this.offset = options.offset ?? 0;
    this.index = options.index ?? 0;
    this.#limit = options.maxRecordBytes ?? MAX_RECORD_BYTES;
    this.#allowIncomplete = options.allowIncomplete ?? false;
    this.#source = this.#file = new FileSource(path);
    this.compression = options.compression ?? compressionOf(this.#file.head);
    if (this.compression !== "none" && this.#file.head.length > 0) {
      this.#source = new InflatedSource(this.#file, this.compression);
      this.#skip = this.offset;
    } else if (this.offset > 0) this.#file.seek(this.offset);
  }

  /** The next record, which is the caller's to keep, or undefined at the end. */
  read(): Uint8Array | undefined {
    if (this.#closed) return undefined;
    let record: Uint8Array | undefined;
    try {
      record = this.#next();
      return record;
    } finally {
      if (!record) this.close();
    }
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#source[Symbol.dispose]();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #next(): Uint8Array | undefined {
    const buffer = this.#buffer;
    while (this.#skip > 0 && this.#fill(1)) {
      const count = Math.min(this.#skip, this.#end - this.#start);
      this.#start += count;
      this.#skip -= count;
    }
    if (!this.#fill(HEADER_BYTES)) {
      return this.#start === this.#end && !this.#source.fault ? undefined : this.#cutShort();
    }
    if (!isHeader(buffer, this.#start)) {
      const advice = this.offset === 0 ? ". Check that it is a TFRecord file" : "";
      return this.#fail("has a corrupt length", { advice });
    }
    const length = (int32At(buffer, this.#start) >>> 0) + (int32At(buffer, this.#start + 4) >>> 0) * 2 ** 32;
    if (length > this.#limit) throw this.#error(`claims ${length} bytes, past the limit of ${this.#limit},`);
    this.#start += HEADER_BYTES;

    const direct = length >= LONG_BYTES && length > this.#end - this.#start;
    const record = direct ? this.#takeDirect(length) : this.#takeBuffered(length);
    // After a long record the next is likely long too, so none of its data is buffered.
    const readAhead = direct ? FOOTER_BYTES + HEADER_BYTES : BUFFER_BYTES;
    if (!record || !this.#fill(FOOTER_BYTES, readAhead)) return this.#cutShort();
    if (maskedCrc32c(record) !== int32At(buffer, this.#start)) return this.#fail("fails its checksum");
    this.#start += FOOTER_BYTES;
    this.offset += HEADER_BYTES + length + FOOTER_BYTES;
    this.index++;
    return record;
  }

  #takeBuffered(length: number): Uint8Array | undefined {
    if (!this.#fill(length)) return undefined;
    this.#start += length;
    return this.#buffer.slice(this.#start - length, this.#start);
  }

  #takeDirect(length: number): Uint8Array | undefined {
    const worthChecking = length > BUFFER_BYTES && this.compression === "none";
    if (worthChecking && this.offset + length > this.#file.size) return undefined;
    const record = allocate(length);
    record.set(this.#buffer.subarray(this.#start, this.#end));
    const rest = record.subarray(this.#end - this.#start);
    this.#start = this.#end;
    return readAtLeast(this.#source, rest) === rest.length ? record : undefined;
  }

  /** Buffers from `count` to `most` bytes, if the file has them. */
  #fill(count: number, most = BUFFER_BYTES): boolean {
    const held = this.#end - this.#start;
    if (held >= count) return true;
    this.#buffer.copyWithin(0, this.#start, this.#end);
    this.#start = 0;
    this.#end = held + readAtLeast(this.#source, this.#buffer.subarray(held, most), count - held);
    return this.#end >= count;
  }

  #cutShort(): undefined {
    return this.#fail("is cut short", { incomplete: true });
  }

  /** Where decompression failed, that is the cause of whatever is wrong with the record. */
  #fail(problem: string, { incomplete = false, advice = "" } = {}): undefined {
    const { fault } = this.#source;
    this.incomplete = fault?.incomplete ?? incomplete;
    if (this.incomplete && this.#allowIncomplete) return undefined;
    throw fault ? this.#error("is lost", `: ${fault.reason}`) : this.#error(problem, advice);
  }

  #error(problem: string, detail = ""): TensorFlowError {
    const place = `byte ${this.offset}${this.compression === "none" ? "" : " of the decompressed data"}`;
    return new TensorFlowError(
      "DATA_LOSS",
      `Cannot read ${this.#path}: record ${this.index} ${problem} at ${place}${detail}`,
    );
  }
}

let heapPrimed = false;

/** Memory that is not zeroed: a record is returned only once every byte of it is written. */
function allocate(length: number): Uint8Array {
  // glibc gives collected records back to the system, and faulting them in again doubles Deno's time.
  // Once it has seen a block this large freed, it keeps twice as much for reuse. This one is never touched.
  if (!heapPrimed) Buffer.allocUnsafeSlow(31 << 20);
  heapPrimed = true;
  const { buffer, byteOffset } = Buffer.allocUnsafeSlow(length);
  return new Uint8Array(buffer, byteOffset, length);
}
