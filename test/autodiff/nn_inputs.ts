import * as tf from "../../mod.ts";

/** Values in (-1, 1) that are well apart from each other and from zero, so that no difference crosses a kink. */
export function spread(shape: number[], dtype: "float32" | "float64" = "float64") {
  const size = shape.reduce((a, b) => a * b, 1);
  const values = Array.from({ length: size }, (_, i) => (2 * ((i * 101 + 1) % size) + 0.7) / size - 1);
  return tf.tensor(values, { shape, dtype });
}

export const doubles =
  (...shapes: number[][]) =>
  () =>
    shapes.map((shape) => spread(shape));

/** For kernels that have no float64. */
export const singles =
  (...shapes: number[][]) =>
  () =>
    shapes.map((shape) => spread(shape, "float32"));
