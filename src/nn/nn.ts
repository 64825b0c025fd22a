/** The members of `tf.nn`. */
export { accuracy } from "./accuracy.ts";
export * from "./activations.ts";
export { type AttentionInputs, type AttentionOptions, MultiHeadAttention } from "./attention.ts";
export { Conv2D, type Conv2DOptions } from "./conv.ts";
export { Dense, type DenseOptions } from "./dense.ts";
export { Dropout } from "./dropout.ts";
export { Embedding } from "./embedding.ts";
export { Flatten } from "./flatten.ts";
export type { Initializer, InitializerOptions } from "./initializers.ts";
export * as initializers from "./initializers.ts";
export type { Activation, ForwardOptions, Layer } from "./layer.ts";
export * as losses from "./losses.ts";
export { LSTM, type LSTMInputs, type LSTMOptions, type LSTMState } from "./lstm.ts";
export { Module } from "./module.ts";
export { BatchNorm, LayerNorm } from "./normalization.ts";
export { AvgPool2D, MaxPool2D, type PoolOptions } from "./pooling.ts";
export { Sequential } from "./sequential.ts";
export type { WeightOptions } from "./weights.ts";
