/** The datasets that start from tensors or numbers. */
import { invalid } from "../../ffi/error.ts";
import { DTYPES } from "../../meta/dtypes.ts";
import { show } from "../../meta/show.ts";
import { currentBuilder } from "../graph/builder.ts";
import { raw } from "../ops/raw.ts";
import { Operand } from "../tensor/operand.ts";
import { leavesOf } from "../tensor/structure.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { TSTRING_BYTES } from "../tensor/tstring.ts";
import { componentsOf, Layout } from "./element.ts";
import { building, Pipeline } from "./pipeline.ts";

export function fromTensors(value: unknown): Pipeline {
  return holding("make a dataset", value, "TensorDataset");
}

export function fromTensorSlices(value: unknown): Pipeline {
  return holding("slice tensors into a dataset", value, "TensorSliceDataset");
}

function holding(attempt: string, value: unknown, op: "TensorDataset" | "TensorSliceDataset"): Pipeline {
  const byRows = op === "TensorSliceDataset";
  let pipeline!: Pipeline;
  building(() => {
    const { layout: whole, components, leaves } = componentsOf(attempt, value, { byRows });
    const layout = byRows ? withoutFirstAxis(attempt, whole) : whole;
    const { output_shapes } = layout.attrs;
    const bytes = currentBuilder()
      ? 0
      : (leavesOf(leaves) as Tensor[]).reduce((sum, part) => sum + bytesOf(part), 0);
    pipeline = new Pipeline({ layout, bytes, op: () => raw[op](components, { output_shapes }) });
  });
  return pipeline;
}

function bytesOf(x: Tensor): number {
  if (x.dtype !== "string") return x.size * DTYPES[x.dtype].size;
  const lengths = raw.Cast(raw.Reshape(raw.StringLength(x), [-1]), { DstT: "int64" });
  return x.size * TSTRING_BYTES + Number(raw.Sum(lengths, 0).item());
}

export function withoutFirstAxis(attempt: string, layout: Layout): Layout {
  if (layout.types.some(({ shape }) => shape?.length === 0))
    throw invalid(`Cannot ${attempt}: a scalar has no first axis, and it is given ${layout}`);
  const sizes = layout.types.map(({ shape }) => shape?.[0] ?? -1).filter((size) => size >= 0);
  if (new Set(sizes).size > 1) throw invalid(`Cannot ${attempt}: the first axes differ in size in ${layout}`);
  return layout.withShapes((shape) => shape?.slice(1) ?? null);
}

export function range(bounds: readonly unknown[]): Pipeline {
  const attempt = "make a range";
  if (bounds.length < 1 || bounds.length > 3)
    throw invalid(`Cannot ${attempt}: it takes (stop), (start, stop) or (start, stop, step)`);
  const [start, stop, step = 1] = bounds.length === 1 ? [0, bounds[0]] : bounds;
  if (step === 0 || step === 0n) throw invalid(`Cannot ${attempt}: step must not be 0`);
  const inputs = Object.entries({ start, stop, step }).map(([name, value]) => int64(attempt, name, value));
  const layout = new Layout(0, [{ dtype: "int64", shape: [] }]);
  return new Pipeline({
    layout,
    op: () => raw.RangeDataset(...inputs.map((input) => input()), layout.attrs),
  });
}

/** Checks an integer, which may be a scalar tensor, and gives the way to make it an op's input. */
function int64(attempt: string, name: string, value: unknown): () => unknown {
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return () => value;
  if (value instanceof Operand && /^u?int/.test(value.dtype)) return () => raw.Cast(value, { DstT: "int64" });
  throw invalid(`Cannot ${attempt}: ${name} must be an integer, not ${show(value)}`);
}
