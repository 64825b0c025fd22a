/** The axes that a layer is told to work along. */
import { cannot } from "../../../ffi/error.ts";
import { show, showShape } from "../../../meta/show.ts";
import { raw } from "../../ops/raw.ts";
import type { Operand } from "../../tensor/operand.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { inputSize } from "./weight_slot.ts";

/** One axis or several. Negative ones count from the end. */
export type Axes = number | readonly number[];

export function checkAxes(attempt: string, name: string, axes: unknown): number[] {
  const list = [axes].flat();
  if (list.every(Number.isInteger)) return list as number[];
  throw cannot(attempt, `${name} must be an integer or an array of them, not ${show(axes)}`);
}

export function checkAxis(attempt: string, axis: unknown): number {
  if (Number.isInteger(axis)) return axis as number;
  throw cannot(attempt, `axis must be an integer, not ${show(axis)}`);
}

/** Fails a layer that is running, which then adds its name. */
export function refuseInput(x: Tensor, problem: string): never {
  throw cannot("run a layer", `its input has shape ${showShape(partialShapeOf(x))}, ${problem}`);
}

export function rankOf(x: Tensor): number {
  return x.rank ?? refuseInput(x, "and its rank must be known. Give the compiled function a shape");
}

/** Counted from the front, and in order. */
export function axesIn(x: Tensor, axes: readonly number[]): number[] {
  const rank = rankOf(x);
  const found = axes.map((axis) => (axis < 0 ? axis + rank : axis)).sort((a, b) => a - b);
  if (found.some((axis, at) => axis < 0 || axis >= rank || axis === found[at - 1]))
    refuseInput(
      x,
      `which does not have the ${axes.length > 1 ? "distinct axes" : "axis"} ${axes.join(", ")}`,
    );
  return found;
}

export const otherAxes = (x: Tensor, axes: readonly number[]): number[] => {
  const kept = axesIn(x, axes);
  return Array.from({ length: rankOf(x) }, (_, axis) => axis).filter((axis) => !kept.includes(axis));
};

export const isLast = (axes: readonly number[]): boolean => axes.length === 1 && axes[0] === -1;

/** The shape of a weight that has a value for each place along some axes of the input. */
export function sizesAlong(axes: readonly number[]): (x: Tensor) => number[] {
  return (x) => (isLast(axes) ? axes : axesIn(x, axes)).map((axis) => inputSize(axis)(x, {}));
}

/** The shape that an input must have for such a weight, which may not be made yet. */
export function shapeAround(
  x: Tensor,
  axes: readonly number[],
  sizes?: readonly number[],
): (number | string)[] {
  if (isLast(axes)) return ["...", sizes?.[0] ?? "features"];
  const places = axesIn(x, axes);
  return Array.from({ length: rankOf(x) }, (_, axis) => sizes?.[places.indexOf(axis)] ?? -1);
}

/** Such a weight, in a shape that broadcasts against the input. */
export function alignedWith(x: Tensor, axes: readonly number[], weight: Operand): Operand {
  if (isLast(axes)) return weight;
  const sizes = (weight as Tensor).shape;
  return raw.Reshape(
    weight,
    shapeAround(x, axes, sizes).map((size) => (size === -1 ? 1 : size)),
  );
}
