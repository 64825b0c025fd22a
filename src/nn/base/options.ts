/** Reads the arguments of a layer's constructor. */
import { checkChoice, checkInteger, refuseStray } from "../../base/options.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import * as activations from "../activations.ts";
import * as initializers from "../initializers.ts";
import type { Activation } from "./types.ts";

/** An option that is a function, or the name of one. */
export function functionOf<F>(
  attempt: string,
  given: unknown,
  { name, choices }: { name: string; choices: Record<string, unknown> },
): F {
  if (typeof given === "function") return given as F;
  return choices[checkChoice(attempt, name, given, Object.keys(choices))] as F;
}

export function activationOf(attempt: string, given: Activation | undefined): (x: Tensor) => Tensor {
  if (given === undefined) return (x) => x;
  return functionOf(attempt, given, { name: "activation", choices: activations });
}

export function initializerOf(attempt: string, given: unknown): initializers.Initializer {
  return functionOf(attempt, given, { name: "initializer", choices: initializers });
}

/** The keys of `WeightRules`. */
export function weightOptions(...names: string[]): string[] {
  return names.flatMap((name) => [`${name}Initializer`, `${name}Regularizer`, `${name}Constraint`]);
}

/** The arguments of a constructor whose first, the size of its input, may be left out. */
export function withInputSize<Options>(
  attempt: string,
  args: readonly unknown[],
  sizes: number,
): [inputs: number | undefined, sizes: number[], options: Options] {
  const given = args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);
  const isSized = given.length > sizes && typeof given[sizes] !== "object";
  const rest = given.slice(isSized ? 1 : 0);
  refuseStray(attempt, [], rest.slice(sizes + 1));
  const inputs = isSized ? checkInteger(attempt, "the size of its inputs", given[0], [1]) : undefined;
  return [
    inputs,
    rest.slice(0, sizes) as number[],
    (rest[sizes] === undefined ? {} : rest[sizes]) as Options,
  ];
}
