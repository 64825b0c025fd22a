/** Tensors as `console.log` shows them. Only the elements that are shown are read. */
import { host } from "../../ffi/symbols/tensor.ts";
import { shortestFloat32, textOrBytes } from "../../meta/attr_value.ts";
import { DTYPES, type DType } from "../../meta/dtypes.ts";
import type { TensorData } from "../../meta/op_def.ts";
import { show, showShape } from "../../meta/show.ts";
import type { Backing, SymbolicBacking } from "./backing.ts";
import { EagerValue } from "./eager_value.ts";
import { decodeElements } from "./elements.ts";
import { readHost } from "./host.ts";
import { type Complex, elementCount } from "./values.ts";

/** Up to this many elements are shown whole. Past it, each axis shows its ends. */
const WHOLE = 200;
const END = 3;
/** Bounds the output for high ranks, where even the ends are many. */
const MOST_SHOWN = 1300;
const LINE_WIDTH = 100;

type Cells = string | Cells[];
const GAP = "...";

export function formatTensor(title: string, dtype: DType, backing: Backing): string {
  if (backing.disposed) return `${title} ${dtype} (disposed)`;
  try {
    const head = `${title} ${dtype} ${showShape(backing.partialShape())}`;
    if (!(backing instanceof EagerValue))
      return `${head} ${JSON.stringify((backing as SymbolicBacking).name)}`;
    const shape = backing.partialShape();
    if (DTYPES[dtype].kind === "opaque" || elementCount(shape) === 0) return head;
    const body = layOut(readCells(backing, dtype));
    return body.includes("\n") ? `${head}\n${body}` : `${head} ${body}`;
  } catch (error) {
    return `${title} ${dtype} (${(error as Error).message})`;
  }
}

function readCells(value: EagerValue, dtype: DType): Cells {
  const shape = value.partialShape();
  const whole = elementCount(shape) <= WHOLE;
  const tensor = value.resolve();
  let shown = 0;
  const read = (axis: number, index: number): Cells => {
    if (axis === shape.length) {
      shown++;
      return formatElement(readHost(tensor, dtype, index, 1), dtype);
    }
    const size = shape[axis]!;
    const cells: Cells[] = [];
    for (let i = 0; i < size; i++) {
      if (shown >= MOST_SHOWN) return [...cells, GAP];
      if (!whole && i === END && size > 2 * END) {
        cells.push(GAP);
        i = size - END;
      }
      cells.push(read(axis + 1, index * size + i));
    }
    return cells;
  };
  try {
    return read(0, 0);
  } finally {
    host.TF_DeleteTensor(tensor);
  }
}

function formatElement(content: TensorData["content"], dtype: DType): string {
  if (!(content instanceof Uint8Array)) {
    const text = textOrBytes(content[0]!);
    return typeof text === "string" ? show(text) : `<${text.length} bytes>`;
  }
  const element = decodeElements(content, dtype)[0]!;
  const { kind } = DTYPES[dtype];
  const isWide = dtype === "float64" || dtype === "complex128";
  const digits = (part: number) => show(isWide ? part : shortestFloat32(part));
  if (kind === "float") return digits(element as number);
  if (kind !== "complex") return String(element);
  const { re, im } = element as Complex;
  return `${digits(re)}${digits(im).startsWith("-") ? "" : "+"}${digits(im)}i`;
}

function layOut(root: Cells): string {
  const widest = (cells: Cells): number =>
    typeof cells === "string" ? (cells === GAP ? 0 : cells.length) : Math.max(...cells.map(widest));
  const width = Array.isArray(root[0]) ? widest(root) : 0;
  const write = (cells: Cells, depth: number): string => {
    if (typeof cells === "string") return cells === GAP ? cells : cells.padStart(width);
    const indent = " ".repeat(depth + 1);
    const parts = cells.map((cell) => write(cell, depth + 1));
    const [first] = cells;
    if (Array.isArray(first)) return `[${parts.join(`,\n${Array.isArray(first[0]) ? "\n" : ""}${indent}`)}]`;
    const perLine = Math.max(1, Math.floor(LINE_WIDTH / (Math.max(width, widest(cells)) + 2)));
    return `[${parts.map((part, i) => (i === 0 ? part : `,${i % perLine ? " " : `\n${indent}`}${part}`)).join("")}]`;
  };
  return write(root, 0);
}
