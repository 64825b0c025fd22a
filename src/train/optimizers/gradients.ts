/** Pairs gradients with their variables, and checks them all before any variable changes. */

import { invalid } from "../../../ffi/error.ts";
import { DTYPES } from "../../../meta/dtypes.ts";
import type { PartialShape } from "../../../meta/op_def.ts";
import { show, showShape } from "../../../meta/show.ts";
import { IndexedSlices } from "../../autodiff/indexed_slices.ts";
import { currentBuilder } from "../../graph/builder.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { asTensor, compatibleShapes } from "../../tensor/convert.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { checkRows } from "../../variable/rows.ts";
import { Variable } from "../../variable/variable.ts";
import type { Update } from "./rule.ts";
import { workingDType } from "./slots.ts";

export type Gradient = Pick<Update, "variable" | "grad" | "rows">;

export function checkVariables(attempt: string, variables: readonly Variable[]): void {
  if (!Array.isArray(variables)) {
    throw invalid(`Cannot ${attempt}: the variables must be an array, not ${show(variables)}`);
  }
  for (const [i, variable] of variables.entries()) {
    if (!(variable instanceof Variable)) {
      throw invalid(`Cannot ${attempt}: variables[${i}] is ${show(variable)}, not a Variable`);
    }
    variable.handle; // Throws if it is disposed.
  }
}

/** Leaves out frozen variables and those with no gradient. Call it inside a `tidy`. */
export function pairGradients(gradients: readonly unknown[], variables: readonly Variable[]): Gradient[] {
  const attempt = "apply gradients";
  checkVariables(attempt, variables);
  if (!Array.isArray(gradients) || gradients.length !== variables.length) {
    const found = Array.isArray(gradients) ? `${gradients.length} gradients` : show(gradients);
    throw invalid(
      `Cannot ${attempt}: expected an array with one for each of ${variables.length} variables, not ${found}`,
    );
  }
  const seen = new Set<Variable>();
  const pairs = variables.flatMap((variable, i) => {
    if (seen.has(variable)) {
      throw invalid(`Cannot ${attempt}: ${show(variable.name)} is listed twice, and would be updated twice`);
    }
    seen.add(variable);
    const given = gradients[i];
    return given === null || given === undefined || !variable.trainable ? [] : [pair(given, variable, i)];
  });
  if (pairs.length > 0) return pairs;
  throw invalid(
    variables.some(({ trainable }) => trainable)
      ? `Cannot ${attempt}: no trainable variable has a gradient. Compute the loss from the variables, with differentiable ops, while the tape records`
      : `Cannot ${attempt}: there is no trainable variable, and so no gradient`,
  );
}

function pair(given: unknown, variable: Variable, position: number): Gradient {
  const attempt = `apply gradient ${position} to ${show(variable.name)}`;
  const { dtype } = variable;
  if (DTYPES[dtype].kind !== "float") {
    throw invalid(`Cannot ${attempt}: it is ${dtype}, and optimizers train real floats`);
  }
  const slices = given instanceof IndexedSlices ? given : undefined;
  const values = asTensor(slices?.values ?? given, attempt, dtype);
  const own = variable.rank === null ? null : variable.shape;
  const expected = slices ? shapeOfRows(own, slices.indices, attempt) : own;
  if (values.dtype !== dtype || !compatibleShapes(expected, partialShapeOf(values))) {
    throw invalid(
      `Cannot ${attempt}: expected ${dtype} ${showShape(expected)}, and it is ${values.dtype} ${showShape(partialShapeOf(values))}`,
    );
  }
  const grad = castTo(values, workingDType(variable));
  if (!slices) return { variable, grad, rows: undefined };
  // Squares and norms are of a row's whole gradient, so its repeats are summed first.
  const [rows, places] = raw.Unique(slices.indices) as unknown as [Tensor, Tensor];
  if (!currentBuilder()) checkRows(variable, rows, attempt);
  return { variable, grad: raw.UnsortedSegmentSum(grad, places, raw.Size(rows)), rows };
}

function shapeOfRows(table: PartialShape, indices: Tensor, attempt: string): PartialShape {
  const shape = partialShapeOf(indices) ?? [-1];
  if (table?.length === 0) throw invalid(`Cannot ${attempt}: it is sparse, and a scalar has no rows`);
  if (shape.length !== 1) {
    throw invalid(`Cannot ${attempt}: its indices must be a vector, not of shape ${showShape(shape)}`);
  }
  return table && [...shape, ...table.slice(1)];
}
