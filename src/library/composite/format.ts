/** Composites as text and as JSON. */
import { showShape } from "../../../meta/show.ts";
import { type Composite, partsOf, specOf } from "../../tensor/composite.ts";
import { tidy } from "../../tensor/scope.ts";
import { isEager, type Tensor } from "../../tensor/tensor.ts";
import type { MaybeRagged } from "./ragged_tensor.ts";
import { isRagged, rowCountOf } from "./rows.ts";

const ROWS_SHOWN = 20;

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

/** Nested rows, with `between` after each outer one, and the middle of over `most` left out. */
export function rowsText(x: MaybeRagged, between: string, most = ROWS_SHOWN): string {
  if (!isRagged(x)) return elementsText(x).replace(/,\s+/g, (gap) => (gap.includes("\n") ? ", " : gap));
  const rows = rowCountOf(x) as number;
  const shown = rows > most ? [0, 1, null, -2, -1] : Array.from({ length: rows }, (_, i) => i);
  return `[${shown.map((i) => (i === null ? "..." : rowsText(x.row(i), ", ", 6))).join(between)}]`;
}
