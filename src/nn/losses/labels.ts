/** Lining labels up with a model's outputs, so that neither broadcasts. Call these inside a `tidy`. */
import { invalid } from "../../../ffi/error.ts";
import { DTYPES } from "../../../meta/dtypes.ts";
import type { PartialShape } from "../../../meta/op_def.ts";
import { showShape } from "../../../meta/show.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { asTensor, compatibleShapes } from "../../tensor/convert.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { asIndices } from "../base/inputs.ts";

export function asOutputs(attempt: string, given: Input): Tensor {
  const outputs = asTensor(given, attempt);
  if (DTYPES[outputs.dtype].kind === "float") return outputs;
  throw invalid(
    `Cannot ${attempt}: the model's outputs are ${outputs.dtype}, not floats. The labels come first`,
  );
}

/** One label for each output, in the outputs' dtype and shape. */
export function denseLabels(attempt: string, given: Input, outputs: Tensor): Tensor {
  const labels = asTensor(given, attempt, holdsBooleans(given) ? "bool" : outputs.dtype);
  const { kind } = DTYPES[labels.dtype];
  if (kind !== "float" && kind !== "int" && labels.dtype !== "bool")
    throw invalid(`Cannot ${attempt}: the labels are ${labels.dtype}, not real numbers or booleans`);
  const cast = labels.dtype === outputs.dtype ? labels : raw.Cast(labels, { DstT: outputs.dtype });
  return align(attempt, cast, { outputs, isPerRow: false });
}

function holdsBooleans(value: unknown): boolean {
  return Array.isArray(value) ? holdsBooleans(value[0]) : typeof value === "boolean";
}

/** Class numbers, which may be held in floats or booleans. */
export function classNumbers(attempt: string, given: Input): Tensor {
  const labels = asTensor(given, attempt);
  const isCast = DTYPES[labels.dtype].kind === "float" || labels.dtype === "bool";
  return isCast ? raw.Cast(labels, { DstT: "int64" }) : asIndices(attempt, "labels", labels);
}

/** One class number for each row of logits, in the logits' shape less its last axis. */
export function classLabels(attempt: string, given: Input, logits: Tensor): Tensor {
  if (logits.rank === 0)
    throw invalid(`Cannot ${attempt}: the logits have shape [], and must be [..., classes]`);
  return align(attempt, asIndices(attempt, "labels", given), { outputs: logits, isPerRow: true });
}

export function align(
  attempt: string,
  labels: Tensor,
  { outputs, isPerRow }: { outputs: Tensor; isPerRow: boolean },
): Tensor {
  const actual = partialShapeOf(labels);
  const wanted = partialShapeOf(outputs)?.slice(0, isPerRow ? -1 : undefined) ?? null;
  if (!areAlike(actual, wanted)) {
    throw invalid(
      `Cannot ${attempt}: the labels have shape ${showShape(actual)}, and outputs of shape ${showShape(partialShapeOf(outputs))} need ${showShape(wanted)}`,
    );
  }
  const unknown = wanted?.filter((size) => size < 0).length;
  if (unknown === 0) return actual?.join() === wanted!.join() ? labels : raw.Reshape(labels, wanted);
  // As the function runs, the Reshape refuses another number of labels. That settles one unknown size, not two.
  const shape = isPerRow ? raw.Shape(outputs).slice(":-1") : raw.Shape(outputs);
  if (actual && wanted && unknown! > 1) {
    const [own, shared] = [raw.Shape(labels), `:${Math.min(actual.length, wanted.length)}`];
    const message = ["the labels have the first shape, and need the second:", own, shape];
    raw.Assert(own.slice(shared).equal(shape.slice(shared)).all(), message, { summarize: 8 });
  }
  return raw.Reshape(labels, shape);
}

/** Whether two shapes may be the same, but for a last axis of size 1. */
function areAlike(a: PartialShape, b: PartialShape): boolean {
  if (a === null || b === null) return true;
  return compatibleShapes(a, b) || compatibleShapes([...a, 1], b) || compatibleShapes(a, [...b, 1]);
}
