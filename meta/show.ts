/** Values and shapes as error messages print them. */
import type { PartialShape } from "./op_def.ts";

/** A short account of any JS value. */
export function show(value: unknown): string {
  if (typeof value === "string") return quote(value.length > 60 ? `${value.slice(0, 57)}...` : value);
  if (Object.is(value, -0)) return "-0";
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return `an array of ${value.length}`;
  const name = value.constructor?.name ?? "Object";
  return name === "Object" ? "an object" : `${/^[AEIO]/.test(name) ? "an" : "a"} ${name}`;
}

/** JSON leaves the control characters from DEL on as they are, and terminals obey them. */
function quote(text: string): string {
  return JSON.stringify(text).replace(
    /[\x7f-\x9f]/g,
    (control) => `\\u00${control.charCodeAt(0).toString(16)}`,
  );
}

/** Such as `[?, 28, 28]`. */
export function showShape(shape: PartialShape): string {
  return shape === null ? "[unknown rank]" : `[${shape.map((size) => (size < 0 ? "?" : size)).join(", ")}]`;
}
