/** Python's slice syntax, as the arguments of `StridedSlice`. */

import { invalid, TensorFlowError } from "../../ffi/error.ts";
import { Operand } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { allowingUnknownSizes } from "../tensor/unknown_sizes.ts";
import { raw } from "./raw.ts";

const { StridedSlice } = raw;

/** Each entry has a bit in masks of type int32, and TensorFlow may add an ellipsis of its own. */
const MAX_ENTRIES = 30;

type Bound = number | Operand;

type Entry =
  | { kind: "index"; start: Bound }
  | { kind: "range"; start?: Bound; stop?: Bound; step: Bound }
  | { kind: "ellipsis" | "newAxis" };

/** What `StridedSlice` and the ops that assign to a slice take. */
export interface SliceArguments {
  readonly bounds: [begin: Bound[], end: Bound[], strides: Bound[]];
  readonly masks: Record<string, number>;
}

/** `x[spec]`, as Python means it. */
export function slice(x: Operand, spec: unknown, values: readonly unknown[] = []): Tensor {
  const { bounds, masks } = sliceArguments(x, spec, values);
  return StridedSlice(x, ...bounds, masks);
}

/** `spec` is a string, or the strings of a tagged template, between which go `values`. */
export function sliceArguments(x: Operand, spec: unknown, values: readonly unknown[] = []): SliceArguments {
  const text = isTemplate(spec)
    ? String.raw(spec, ...values.map((value, i) => (value instanceof Operand ? `$${i}` : value)))
    : spec;
  if (typeof text !== "string") {
    const found = Array.isArray(text) ? "an array" : `of type ${typeof text}`;
    throw invalid(
      `Cannot slice: the argument is ${found}. Pass a string such as "1:, ::-1", or where to begin and the sizes`,
    );
  }
  const entries = parse(text, values);
  allowingUnknownSizes(() => x.rank !== null && checkAgainst(x.shape, entries, text));
  const mask = (has: (entry: Entry) => boolean) =>
    entries.reduce((bits, entry, i) => (has(entry) ? bits | (1 << i) : bits), 0);
  const begin = entries.map((entry) => ("start" in entry ? (entry.start ?? 0) : 0));
  // The op ignores the end of an index.
  const end = entries.map((entry, i) =>
    entry.kind === "range" ? (entry.stop ?? 0) : typeof begin[i] === "number" ? begin[i] + 1 : 0,
  );
  const strides = entries.map((entry) => (entry.kind === "range" ? entry.step : 1));
  return {
    bounds: [begin, end, strides],
    masks: {
      begin_mask: mask((entry) => entry.kind === "range" && entry.start === undefined),
      end_mask: mask((entry) => entry.kind === "range" && entry.stop === undefined),
      ellipsis_mask: mask((entry) => entry.kind === "ellipsis"),
      new_axis_mask: mask((entry) => entry.kind === "newAxis"),
      shrink_axis_mask: mask((entry) => entry.kind === "index"),
    },
  };
}

export function isTemplate(spec: unknown): spec is TemplateStringsArray {
  return Array.isArray(spec) && "raw" in spec;
}

function parse(spec: string, values: readonly unknown[]): Entry[] {
  if (spec.includes("Tensor"))
    throw refusal(
      spec,
      "a tensor was made into text. Use slice as the tag of the template, with no brackets around it",
    );
  const texts = spec.split(",", MAX_ENTRIES + 2).map((text) => text.trim());
  if (texts.length > 1 && texts.length <= MAX_ENTRIES + 1 && texts.at(-1) === "") texts.pop();
  if (texts.length > MAX_ENTRIES) throw refusal(spec, `it has more than ${MAX_ENTRIES} entries`);
  const entries = texts.map((text) => parseEntry(text, spec, values));
  if (entries.filter((entry) => entry.kind === "ellipsis").length > 1) {
    throw refusal(spec, 'it has more than one "..."');
  }
  return entries;
}

function parseEntry(text: string, spec: string, values: readonly unknown[]): Entry {
  if (text === "...") return { kind: "ellipsis" };
  if (text === "None" || text === "newaxis") return { kind: "newAxis" };
  const parts = text.split(":", 4).map((part) => part.trim());
  const tensorAt = (part: string) =>
    part[0] === "$" ? (values[Number(part.slice(1))] as Operand) : undefined;
  if (
    text === "" ||
    parts.length > 3 ||
    !parts.every((part) => tensorAt(part) || /^([+-]?\d+|None|)$/.test(part))
  ) {
    throw refusal(spec, `${quote(text)} is not an entry. Use an integer, start:stop:step, "..." or None`);
  }
  const [start, stop, step = 1] = parts.map((part) => tensorAt(part) ?? parseBound(part));
  if (parts.length === 1) return { kind: "index", start: start! };
  if (step === 0) throw refusal(spec, `the step of ${quote(text)} is zero`);
  return { kind: "range", start, stop, step };
}

/** A bound may lie any distance past the end, so a huge one means the same as the largest exact one. */
function parseBound(text: string): number | undefined {
  if (text === "" || text === "None") return undefined;
  return Math.max(-(2 ** 52), Math.min(Number(text), 2 ** 52)) || 0;
}

function checkAgainst(shape: readonly number[], entries: readonly Entry[], spec: string): void {
  const indexed = entries.filter(({ kind }) => kind === "index" || kind === "range").length;
  if (indexed > shape.length) {
    throw refusal(spec, `it indexes ${indexed} axes, but shape [${shape.join(", ")}] has ${shape.length}`);
  }
  let axis = 0;
  for (const entry of entries) {
    const size = shape[axis]!;
    if (
      entry.kind === "index" &&
      typeof entry.start === "number" &&
      size >= 0 &&
      (entry.start < -size || entry.start >= size)
    ) {
      throw refusal(spec, `index ${entry.start} is outside axis ${axis} of shape [${shape.join(", ")}]`);
    }
    if (entry.kind !== "newAxis") axis += entry.kind === "ellipsis" ? shape.length - indexed : 1;
  }
}

function quote(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}

function refusal(spec: string, found: string): TensorFlowError {
  return new TensorFlowError("INVALID_ARGUMENT", `Cannot slice with ${quote(spec)}: ${found}`, {
    op: "StridedSlice",
  });
}
