/** Protobuf's text format, by protobufjs's extension. Only this needs protobufjs's reflection. */
import type { IField, Root, Type } from "protobufjs";
import { protobufReflection, protobufText } from "../lazy_packages.ts";
import { descriptors, type Fields } from "./schema.ts";

let root: Root | undefined;

function reflect(name: string): Type {
  root ??= buildRoot();
  return root.lookupType(`.${descriptors().get(name)!.fullName}`);
}

function buildRoot(): Root {
  const { Root, Type, Enum } = protobufReflection();
  const built = new Root();
  const qualify = ([name, field]: [string, IField]) => {
    const target = descriptors().get(field.type);
    return [name, target ? { ...field, type: `.${target.fullName}` } : field];
  };
  // The descriptors are sorted, so a message comes before what is nested in it.
  for (const descriptor of descriptors().values()) {
    const path = descriptor.fullName.split(".");
    const name = path.pop()!;
    const parent = built.define(path);
    if ("values" in descriptor) {
      parent.add(Enum.fromJSON(name, { ...descriptor, options: { allow_alias: true } }));
    } else {
      const fields = Object.fromEntries(Object.entries(descriptor.fields).map(qualify));
      parent.add(Type.fromJSON(name, { ...descriptor, fields }));
    }
  }
  return built;
}

/** The binary form of a message in text. What it throws ends in "(line N)". */
export function textToBytes(name: string, text: string): Uint8Array {
  const type = reflect(name);
  try {
    return type.encode(protobufText().fromText(type, text)).finish();
  } catch (error) {
    const { message } = error as Error;
    if (/\(line \d+\)$/.test(message)) throw error;
    throw new Error(`${message} (line ${lineOf(message, type, text)})`);
  }
}

/** The parser gives no line for a wrong value. It is the first line up to which the text fails that way. */
function lineOf(message: string, type: Type, text: string): number {
  const lines = text.split("\n");
  let [low, high] = [1, lines.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (failureOf(type, lines.slice(0, middle).join("\n")) === message) high = middle;
    else low = middle + 1;
  }
  return low;
}

function failureOf(type: Type, text: string): string | undefined {
  try {
    protobufText().fromText(type, text);
  } catch (error) {
    return (error as Error).message;
  }
}

/** Prints every field that the message has, so it should have no defaults. */
export function messageToText(name: string, message: Fields): string {
  const text = protobufText().toText(reflect(name), message);
  return text && `${text}\n`;
}
