/** A shallow view of a protobuf message, so that a model's weights and attrs are skipped, not decoded. */
import { TensorFlowError } from "../../ffi/error.ts";
import type { PartialShape } from "../../meta/op_def.ts";
import { readShape } from "../../meta/tensor_proto.ts";
import { WireReader } from "../../meta/wire.ts";

const decoder = new TextDecoder();
const NOTHING = new Uint8Array();

/** The fields of one message, by number. Making one throws `DATA_LOSS` if they do not fill its bytes. */
export class Fields {
  readonly bytes: Uint8Array;
  readonly #values = new Map<number, Uint8Array[]>();

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    for (const reader = new WireReader(bytes); reader.next(); ) {
      if (reader.field === 0)
        throw new TensorFlowError("DATA_LOSS", "Cannot decode a protobuf message: a field has no number");
      const values = this.#values.get(reader.field);
      if (values) values.push(reader.bytes());
      else this.#values.set(reader.field, [reader.bytes()]);
    }
  }

  has(field: number): boolean {
    return this.#values.has(field);
  }

  all(field: number): readonly Uint8Array[] {
    return this.#values.get(field) ?? [];
  }

  last(field: number): Uint8Array {
    return this.all(field).at(-1) ?? NOTHING;
  }

  /** A field of at most 28 bits, such as an enum. */
  int(field: number): number {
    return this.last(field).reduce((value, byte, i) => value | ((byte & 127) << (7 * i)), 0);
  }

  string(field: number): string {
    return decoder.decode(this.last(field));
  }

  strings(field: number): string[] {
    return this.all(field).map((bytes) => decoder.decode(bytes));
  }

  shape(field: number): PartialShape {
    return this.has(field) ? readShape(new WireReader(this.last(field))) : null;
  }

  message(field: number): Fields {
    return new Fields(this.last(field));
  }

  messages(field: number): Fields[] {
    return this.all(field).map((bytes) => new Fields(bytes));
  }

  /** A map from strings to messages. It is sorted by key, as writers keep no order. */
  map(field: number): Map<string, Fields> {
    const entries = this.messages(field).map((entry) => [entry.string(1), entry.message(2)] as const);
    return new Map(entries.sort(([a], [b]) => (a < b ? -1 : Number(a > b))));
  }
}
