/** The sizes past which input is refused. */
export const LIMITS = {
  /** TensorFlow aborts on a tensor with more dimensions. It bounds the nesting of JS arrays too. */
  rank: 254,
  /** Bytes in one tensor that is made from JS values or read into them. */
  tensorBytes: 2 ** 32,
  /** Elements that `toArray` builds, or that are read from nested JS arrays. */
  arrayElements: 2 ** 27,
  /** Tensors in one op's list input or output. */
  listLength: 2 ** 20,
  /** Protobuf's bound on one message. */
  messageBytes: 2 ** 31 - 1,
} as const;
