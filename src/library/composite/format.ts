/** Composites as text and as JSON. */
import { showShape } from "../../../meta/show.ts";
import { type Composite, partsOf, specOf } from "../../tensor/composite.ts";
import { tidy } from "../../tensor/scope.ts";
import { isEager, type Tensor } from "../../tensor/tensor.ts";

/** Its title, dtype and shape, and then `body` if it has a value. */
export function formatComposite(title: string, value: Composite, body: () => string): string {
  if (value.disposed) return `${title} ${value.dtype} (disposed)`;
  const head = `${title} ${value.dtype} ${showShape(specOf(value).shape)}`;
  return partsOf(value).every(isEager) ? head + tidy(body) : head;
}

/** A tensor's elements as it prints them, with no heading. */
export function elementsText(x: Tensor): string {
  const head = `Tensor ${x.dtype} ${showShape(x.shape)}`;
  return x.toString().slice(head.length).trim() || "[]";
}

/** JSON has no bigints: each becomes a number, or its digits if a number would round it. */
export function jsonOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(jsonOf);
  if (typeof value !== "bigint") return value;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}
