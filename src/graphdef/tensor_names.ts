/** How a node's input is spelt: "node", "node:1", "^node", and inside a function "node:output:1". */

export interface TensorName {
  readonly node: string;
  /** Whether it only waits for the node. */
  readonly isControl: boolean;
  /** The output arg, which only a function's body names. `index` then counts within it. */
  readonly arg: string | undefined;
  readonly index: number;
}

const PARTS = /^\^?([^:]*)(?::(\d+)|:(.*?)(?::(\d+))?)?$/s;

/** Every string parses. What follows the node and is no number is taken for an `arg`. */
export function parseTensorName(name: string): TensorName {
  const [, node, position, arg, within] = PARTS.exec(name)!;
  return { node: node!, isControl: isControl(name), arg, index: Number(position ?? within ?? 0) };
}

export const isControl = (input: string): boolean => input.startsWith("^");

export const producerOf = (input: string): string => parseTensorName(input).node;

/** 1 for "node:1", and 0 for "node". */
export const outputIndex = (tensor: string): number => parseTensorName(tensor).index;

/** The control input that waits for the node of `input`. */
export const controlOn = (input: string): string => `^${producerOf(input)}`;

/** One spelling for "x" and "x:0": the first. */
export const canonical = (tensor: string): string => tensor.replace(/:0$/, "");

/** One spelling for "x" and "x:0": the second. */
export const withIndex = (tensor: string): string => (tensor.includes(":") ? tensor : `${tensor}:0`);

/** The same input, from a node of another name. */
export const renamed = (input: string, rename: (node: string) => string): string =>
  input.replace(/[^^:]+/, rename);
