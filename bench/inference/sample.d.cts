export const image: Float32Array;
export function check(scores: ArrayLike<unknown>): void;
