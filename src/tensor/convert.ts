/** For library functions that take a tensor, a Variable or JS values alike. */
import type { DType } from "../../meta/dtypes.ts";
import type { PartialShape } from "../../meta/op_def.ts";
import { tensorFromData, toData } from "./create.ts";
import { inContext } from "./flatten.ts";
import { AS_TENSOR, Operand } from "./operand.ts";
import { adopt } from "./scope.ts";
import type { Tensor } from "./tensor.ts";

/** A new reference, owned by the innermost `tidy`. `dtype` applies to JS values only. */
export function asTensor(value: unknown, attempt: string, dtype?: DType): Tensor {
  if (value instanceof Operand) return adopt(value[AS_TENSOR](false));
  try {
    return adopt(tensorFromData(toData(value, { dtype })));
  } catch (error) {
    throw inContext(error, attempt);
  }
}

/** Whether one tensor could have both shapes. */
export function compatibleShapes(a: PartialShape, b: PartialShape): boolean {
  if (a === null || b === null) return true;
  return a.length === b.length && a.every((size, axis) => size < 0 || b[axis]! < 0 || size === b[axis]);
}

/** The most that can be said of a tensor that has either shape. */
export function commonShape(a: PartialShape, b: PartialShape): PartialShape {
  if (a === null || b === null || a.length !== b.length) return null;
  return a.map((size, axis) => (size === b[axis] ? size : -1));
}
