/** Sliding windows over a dataset. */
import { invalid } from "../../ffi/error.ts";
import { checkInteger, checkOptions } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { checkGrouping, LARGEST_RESERVED, stackAlike } from "./batching.ts";
import { Layout } from "./element.ts";
import { Pipeline } from "./pipeline.ts";
import { free, type Stream } from "./stream.ts";
import type { WindowOptions } from "./types.ts";

const ATTEMPT = "make windows";

/** Each component becomes a dataset of its values in the window, which `wrap` makes public. */
export function window(
  input: Pipeline,
  size: number,
  options: WindowOptions,
  wrap: (window: Pipeline) => unknown,
): Pipeline {
  checkOptions(ATTEMPT, options, ["shift", "stride", "dropRemainder"]);
  const { shift = size, stride = 1 } = options;
  for (const [name, value] of Object.entries({ size, shift, stride }))
    checkInteger(ATTEMPT, name, value, [1, LARGEST_RESERVED]);
  const { dropRemainder } = checkGrouping(size, options);
  if (input.layout.types.some(({ kind }) => kind === "dataset"))
    throw invalid(`Cannot ${ATTEMPT}: the elements are windows already. Use flatMap first`);
  const span = (size - 1) * stride + 1;
  const parts = input.layout.types.map((type) => new Layout(0, [type]));
  const layout = new Layout(
    input.layout.template,
    input.layout.types.map(({ dtype, shape }, i) => ({
      kind: "dataset",
      dtype,
      shape,
      open: (handle) => wrap(new Pipeline({ layout: parts[i]!, op: () => raw.Identity(handle) })),
    })),
  );
  const datasets = (rows: Tensor[][]) =>
    tidy(() =>
      parts.map(({ attrs: { output_shapes } }, i) => {
        const column = rows.filter((_, at) => at % stride === 0).map((row) => row[i]!);
        return raw.TensorSliceDataset([stackAlike(column)], { output_shapes });
      }),
    );
  return new Pipeline({
    layout,
    inputs: [input],
    op: (handle) => raw.WindowDataset(handle, size, shift, stride, dropRemainder, layout.attrs),
    count: (all) => Math.ceil(Math.max(dropRemainder ? all - span + 1 : all, 0) / shift),
    *stream(pass): Stream {
      const rows: Tensor[][] = [];
      let toSkip = 0;
      const slide = () => {
        const window = datasets(rows);
        toSkip = Math.max(shift - rows.length, 0);
        rows.splice(0, shift).forEach(free);
        return window;
      };
      try {
        for (const item of input.open(pass)) {
          if (!Array.isArray(item)) yield item;
          else if (toSkip-- > 0) free(item);
          else if (rows.push(item) === span) yield slide();
        }
        while (rows.length > 0 && !dropRemainder) yield slide();
      } finally {
        rows.forEach(free);
      }
    },
  });
}
