/** The two methods that the layers below the library use. `library/methods.ts` installs the rest. */

import { invalid } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { refuseStray } from "../base/options.ts";
import { Operand } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { allowingUnknownSizes } from "../tensor/unknown_sizes.ts";
import { raw } from "./raw.ts";
import { isTemplate, slice } from "./slice.ts";
import { markAsSize } from "./weak_sizes.ts";

export function installMethods(methods: Record<string, (this: Operand, ...args: never[]) => unknown>): void {
  for (const [name, value] of Object.entries(methods))
    Object.defineProperty(Operand.prototype, name, { value, writable: true, configurable: true });
}

function dim(x: Operand, axis: number): number | Tensor {
  const size = Number.isInteger(axis) ? (x.rank === null ? -1 : x.shape.at(axis)) : undefined;
  if (size === undefined) {
    const shape = x.rank === null ? "the tensor" : `shape [${x.shape.join(", ")}]`;
    throw invalid(`Cannot read the size along axis ${show(axis)}: ${shape} has no such axis`);
  }
  if (size >= 0) return size;
  return markAsSize(raw.StridedSlice(raw.Shape(x), [axis], [axis + 1], [1], { shrink_axis_mask: 1 }));
}

installMethods({
  dim(axis: number, ...extra: []) {
    refuseStray("run dim", [axis], extra);
    return allowingUnknownSizes(dim, this, axis);
  },
  slice(spec: unknown, ...rest: unknown[]) {
    if (isTemplate(spec) || rest[0] === undefined) return slice(this, spec, rest);
    if (typeof spec === "string" || rest.length > 1)
      throw invalid("Cannot slice: pass one string, or where to begin and the sizes");
    return raw.Slice(this, spec, rest[0]);
  },
});
