/** For the library's own readers: a Dataset from the op that makes it. */
import type { Tensor } from "../tensor/tensor.ts";
import { Dataset } from "./dataset.ts";
import { Layout } from "./element.ts";
import { Pipeline } from "./pipeline.ts";

/**
 * `spec` is the nested `{ dtype, shape }` of an element, whose leaves are in the order of the op's outputs.
 * `make` runs the op, inside a `tidy`. It is given the attrs that describe the elements.
 */
export function datasetFromOp<T>(spec: unknown, make: (attrs: Layout["attrs"]) => Tensor): Dataset<T> {
  const layout = Layout.fromSpec("make a dataset", spec);
  return new Dataset(new Pipeline({ layout, op: () => make(layout.attrs) }));
}
