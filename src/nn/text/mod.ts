export { CategoryEncoding, HashedCrossing, Hashing, type HashingOptions } from "./categories.ts";
export { Discretization, type DiscretizationOptions } from "./discretization.ts";
export type { EncodingOptions, OutputMode } from "./encoding.ts";
export type { LookupOptions } from "./index_lookup.ts";
export { IntegerLookup, type IntegerLookupOptions, StringLookup } from "./lookup.ts";
export { TextVectorization, type TextVectorizationOptions } from "./text_vectorization.ts";
