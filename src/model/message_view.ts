/** A shallow view of a protobuf message, so that a model's weights and attrs are skipped, not decoded. */
import { cannot } from "../../ffi/error.ts";
import type { PartialShape } from "../../meta/op_def.ts";
import type { MessageName, Messages } from "../../meta/protos/mod.ts";
import { type Schema, schemaOf } from "../../meta/protos/schema.ts";
import { readShape } from "../../meta/tensor_proto.ts";
import { WireReader } from "../../meta/wire.ts";

const decoder = new TextDecoder();
const NOTHING = new Uint8Array();

type Name<T> = keyof T & string;
type Item<T> = T extends readonly (infer Element)[] ? Element : NonNullable<T>;

/** Throws `DATA_LOSS` if the message's fields do not fill its bytes. */
export function viewOf<N extends MessageName>(name: N, bytes: Uint8Array): MessageView<Messages[N]> {
  return new MessageView(schemaOf(name), bytes);
}

/** The fields of one message, which decodes to a `T`, by name. */
export class MessageView<T> {
  readonly bytes: Uint8Array;
  readonly #schema: Schema;
  readonly #values = new Map<number, Uint8Array[]>();

  constructor(schema: Schema, bytes: Uint8Array) {
    this.bytes = bytes;
    this.#schema = schema;
    for (const reader = new WireReader(bytes); reader.next(); ) {
      if (reader.field === 0)
        throw cannot("decode a protobuf message", "a field has no number", { code: "DATA_LOSS" });
      const values = this.#values.get(reader.field);
      if (values) values.push(reader.bytes());
      else this.#values.set(reader.field, [reader.bytes()]);
    }
  }

  has(field: Name<T>): boolean {
    return this.all(field).length > 0;
  }

  all(field: Name<T>): readonly Uint8Array[] {
    return this.#values.get(this.#schema.byName.get(field)!.id) ?? [];
  }

  last(field: Name<T>): Uint8Array {
    return this.all(field).at(-1) ?? NOTHING;
  }

  /** A field of at most 28 bits, such as an enum. */
  int(field: Name<T>): number {
    return this.last(field).reduce((value, byte, i) => value | ((byte & 127) << (7 * i)), 0);
  }

  string(field: Name<T>): string {
    return decoder.decode(this.last(field));
  }

  strings(field: Name<T>): string[] {
    return this.all(field).map((bytes) => decoder.decode(bytes));
  }

  shape(field: Name<T>): PartialShape {
    return this.has(field) ? readShape(new WireReader(this.last(field))) : null;
  }

  message<K extends Name<T>>(field: K): MessageView<Item<T[K]>> {
    return new MessageView(this.#schemaOf(field), this.last(field));
  }

  messages<K extends Name<T>>(field: K): MessageView<Item<T[K]>>[] {
    const schema = this.#schemaOf(field);
    return this.all(field).map((bytes) => new MessageView(schema, bytes));
  }

  /** A map from strings to messages. It is sorted by key, as writers keep no order. */
  map<K extends Name<T>>(field: K): Map<string, MessageView<T[K][keyof T[K]]>> {
    const entries = this.messages(field) as unknown as MessageView<{ key: string; value: never }>[];
    const pairs = entries.map((entry) => [entry.string("key"), entry.message("value")] as const);
    return new Map(pairs.sort(([a], [b]) => (a < b ? -1 : Number(a > b))));
  }

  #schemaOf(field: string): Schema {
    const { entry, type } = this.#schema.byName.get(field)!;
    return entry ?? schemaOf(type);
  }
}
