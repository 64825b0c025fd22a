/** The functions at the top of `tf`. */
export { einsum } from "../linalg/einsum.ts";
export { norm } from "../linalg/norms.ts";
export { tensordot } from "../linalg/products.ts";
export * from "./casts.ts";
export * from "./clipping.ts";
export * from "./fill.ts";
export * from "./indexing.ts";
export * from "./layout.ts";
export * from "./ordering.ts";
export * from "./parts.ts";
export * from "./patterns.ts";
export * from "./shapes.ts";
