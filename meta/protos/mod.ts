/**
 * TensorFlow's protocol buffers as plain objects, typed by message name. Nothing is loaded until the first
 * call.
 *
 * In a decoded message, fields have their snake_case names; lists and maps are always there, and maps have
 * no prototype; unset scalars are zero; unset messages and oneof members are absent; 64-bit integers are
 * bigints; enums are numbers; and bytes are copies. Fields from a newer TensorFlow wait in `$unknowns`, and
 * are written back. Messages nest at most 100 deep.
 *
 * @module
 */
import type { IEnum } from "protobufjs";
import { TensorFlowError } from "../../ffi/error.ts";
import { hasLargeConstants, writeLargeGraph } from "./large_constants.ts";
import { MessageReader } from "./message_reader.ts";
import { MessageWriter } from "./message_writer.ts";
import { descriptors, schemaOf } from "./schema.ts";
import { messageToText, textToBytes } from "./text_format.ts";
import type { Enums, Messages } from "./types.ts";

export type * from "./types.ts";

/** "GraphDef", "AttrValue.ListValue", "data.Options", "Any"... */
export type MessageName = keyof Messages;

/**
 * What `encode` takes for a `T`: any of its fields, with numbers for bigints, text for bytes (as UTF-8) and
 * typed arrays for lists. A `T` is one too.
 */
export type Init<T> = T extends bigint
  ? bigint | number
  : T extends number | string | boolean | undefined
    ? T
    : T extends Uint8Array
      ? Uint8Array | string
      : T extends (infer Element)[]
        ? ArrayLike<Init<Element>> & object
        : { readonly [K in keyof T]?: Init<T[K]> };

/** Reads a message. Damaged bytes are `DATA_LOSS`. */
export function decode<N extends MessageName>(name: N, bytes: Uint8Array): Messages[N] {
  return read(name, bytes, { copies: true });
}

/** The same, but the message's bytes are views of `bytes`, which spares a copy of a graph's weights. */
export function decodeInPlace<N extends MessageName>(name: N, bytes: Uint8Array): Messages[N] {
  return read(name, bytes, { copies: false });
}

function read<N extends MessageName>(name: N, bytes: Uint8Array, options: { copies: boolean }): Messages[N] {
  const schema = schemaOf(name);
  if (!(bytes instanceof Uint8Array)) {
    throw new TensorFlowError("INVALID_ARGUMENT", `Cannot decode ${name}: expected a Uint8Array`);
  }
  const reader = new MessageReader(bytes, options);
  try {
    return reader.read(schema) as never;
  } catch (cause) {
    const fault = cause instanceof RangeError ? "a field is cut short" : (cause as Error).message;
    throw new TensorFlowError("DATA_LOSS", `Cannot decode ${name}: ${fault} at byte ${reader.offset}`, {
      cause,
    });
  }
}

/** Writes a message. A misspelt field, or a value that does not fit its field, is `INVALID_ARGUMENT`. */
export function encode<N extends MessageName>(name: N, message: NoInfer<Init<Messages[N]>>): Uint8Array {
  const schema = schemaOf(name);
  const writer = new MessageWriter();
  try {
    if (name === "GraphDef" && hasLargeConstants(message as never)) return writeLargeGraph(message as never);
    return writer.write(schema, message);
  } catch (cause) {
    const fault = `${writer.path && `in ${writer.path}, `}${(cause as Error).message}`;
    throw new TensorFlowError("INVALID_ARGUMENT", `Cannot encode ${name}: ${fault}`, { cause });
  }
}

/** A whole message, with its defaults, from some of its fields. It shares nothing with them. */
export function create<N extends MessageName>(name: N, fields: NoInfer<Init<Messages[N]>>): Messages[N] {
  return decode(name, encode(name, fields));
}

/** Reads a message in protobuf's text format. Wrong text is `DATA_LOSS`, and the error gives its line. */
export function parseText<N extends MessageName>(name: N, text: string): Messages[N] {
  schemaOf(name);
  let bytes: Uint8Array;
  try {
    bytes = textToBytes(name, text.replace(/^\uFEFF/, ""));
  } catch (cause) {
    throw new TensorFlowError("DATA_LOSS", `Cannot parse ${name}: ${quotable(cause as Error)}`, { cause });
  }
  return decode(name, bytes);
}

/** The parser quotes the text, which may be a binary file: keep that short, and harmless to a terminal. */
function quotable({ message }: Error): string {
  const short = message.length > 240 ? `${message.slice(0, 200)}...${message.slice(-30)}` : message;
  return short
    .replace(/^\./, "")
    .replace(/\p{Cc}/gu, (c) => `\\x${c.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

/** Writes a message in protobuf's text format, which cannot hold its `$unknowns`. */
export function formatText<N extends MessageName>(name: N, message: NoInfer<Init<Messages[N]>>): string {
  const reader = new MessageReader(encode(name, message), { defaults: false });
  return messageToText(name, reader.read(schemaOf(name)));
}

/** An enum's numbers by name: `enumValues("DataType").DT_FLOAT` is 1. */
export function enumValues<N extends keyof Enums>(name: N): Readonly<Record<Enums[N], number>> {
  return (descriptors().get(name) as IEnum).values as Record<Enums[N], number>;
}

/** The name of an enum's value, or undefined for one that only a newer TensorFlow knows. */
export function enumName<N extends keyof Enums>(name: N, value: number): Enums[N] | undefined {
  const values = enumValues(name);
  return (Object.keys(values) as Enums[N][]).find((key) => values[key] === value);
}
