/** JSON that keeps numbers exact. */
import { Buffer, isUtf8 } from "node:buffer";

/** Parsed JSON. An integer beyond 2^53 that fits 64 bits is a bigint. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isJsonObject(json: Json | undefined): json is JsonObject {
  return typeof json === "object" && json !== null && !Array.isArray(json);
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|NaN|-?Infinity|-?\d[\d.eE+-]*/gs;
const NEEDS_CARE = /^(NaN|-?Infinity|-?[1-9]\d{15,19})$/;
/** Key of the object that carries a number's text through `JSON.parse`. */
const NUMBER = "\0number";

/**
 * As `JSON.parse`, but keeps 64-bit integers, and takes `NaN` and `Infinity` as Python writes them. With
 * `integers`, every number that is written with no point is a bigint.
 */
export function parseJson(text: string, { integers }: { integers?: "bigint" } = {}): Json {
  if (!integers && !/NaN|Infinity|(?<![\d.])\d{16}/.test(text)) return JSON.parse(text);
  const isInteger = (token: string) => integers && /^-?(0|[1-9]\d{0,19})$/.test(token);
  const wrapped = text.replace(STRING_OR_NUMBER, (token) =>
    NEEDS_CARE.test(token) || isInteger(token) ? JSON.stringify({ [NUMBER]: token }) : token,
  );
  return JSON.parse(wrapped, (_, value) => {
    const token = value?.[NUMBER];
    return typeof token !== "string" ? value : isInteger(token) ? BigInt(token) : toNumber(token);
  });
}

/** The number that `text` spells, or `undefined`. Takes what people type: `.5`, `+1`, `inf`, `nan`. */
export function toNumber(text: string): number | bigint | undefined {
  if (/^[+-]?\d{16,20}$/.test(text) && !Number.isSafeInteger(Number(text))) {
    const integer = BigInt(text);
    if (integer >= -(2n ** 63n) && integer < 2n ** 64n) return integer;
  }
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text)) return Number(text);
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  return /^[+-]?nan$/i.test(text) ? Number.NaN : undefined;
}

/**
 * Standard JSON on one line, which any parser reads exactly. Integers beyond 2^53 and non-finite
 * numbers become strings, and bytes become text, or `{ "b64": ... }` where they are not UTF-8. With `bareNumbers`
 * those numbers have no quotes, as Python and TensorFlow Serving write them.
 */
export function stringifyJson(value: unknown, options?: { bareNumbers?: boolean }): string {
  const quote = options?.bareNumbers ? "" : '"';
  if (typeof value === "bigint")
    return Number.isSafeInteger(Number(value)) ? `${value}` : `${quote}${value}${quote}`;
  if (typeof value === "number") {
    if (Object.is(value, -0)) return "-0.0";
    return Number.isFinite(value) ? `${value}` : `${quote}${value}${quote}`;
  }
  if (value instanceof Uint8Array) {
    const bytes = Buffer.from(value.buffer, value.byteOffset, value.length);
    return JSON.stringify(isUtf8(bytes) ? bytes.toString() : { b64: bytes.toString("base64") });
  }
  if (Array.isArray(value)) return `[${value.map((item) => stringifyJson(item, options)).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${fields.map(([key, field]) => `${JSON.stringify(key)}:${stringifyJson(field, options)}`).join(",")}}`;
}
