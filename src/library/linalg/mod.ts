/** The members of `tf.linalg`. */
export * from "./diagonals.ts";
export * from "./factors.ts";
export * from "./matrix_functions.ts";
export { globalNorm, normalize } from "./norms.ts";
export { adjoint, cross, type MatmulOptions, matmul, matrixTranspose, matvec } from "./products.ts";
export * from "./solvers.ts";
