/** Where a rule is applied: to an eager call, or to a node of a graph. A rule cannot tell which. */
import { cannot, type TensorFlowError } from "../../../ffi/error.ts";
import type { Call, GivenAttrs } from "../plan.ts";
import { type Argument, type Bool, Term, type Value } from "./values.ts";

/** Keeps a call from reaching a kernel that would abort on it. The inputs are flat. */
export type Guard = (site: Site, inputs: readonly Value[]) => void;

/** Text, with the numbers that are known only when the graph runs. */
export type Problem = string | readonly (string | Term)[];

export interface Site {
  readonly call: Pick<Call, "def" | "attrs" | "inputCounts">;
  /**
   * Nothing if `holds` is true. Otherwise a function that takes the problem, and throws it now or has the
   * graph assert it: ``site.unless(holds)?.(say`...`)``.
   */
  unless(holds: Bool): ((problem: Problem) => void) | undefined;
  /** An output of another op, for what shapes and integers do not show. Eagerly, `undefined` if it fails. */
  ask(op: string, args: readonly Argument[], attrs?: GivenAttrs, output?: number): Value | undefined;
  /** Eagerly, why another op fails on these inputs, if it does. */
  failureOf(op: string, args: readonly Argument[], attrs?: GivenAttrs): string | undefined;
}

/** A condition that fails whenever the op runs. A graph may hold such an op and never run it. */
export const NEVER: Term = new Term("Less", [0, 0]);

export function say(texts: TemplateStringsArray, ...holes: (Problem | Term | number)[]): Problem {
  const parts: (string | Term)[] = [""];
  for (const part of texts.flatMap((text, i) => [text, holes[i] ?? ""]).flat()) {
    if (part instanceof Term) parts.push(part, "");
    else parts.push(`${parts.pop()}${part}`);
  }
  return parts;
}

export function refusal({ call: { def } }: Site, problem: Problem): TensorFlowError {
  const reason = [problem].flat().map((part) => (part instanceof Term ? part.text : part));
  return cannot(`run ${def.name}`, reason.join(""), { code: "INVALID_ARGUMENT", op: def.name });
}

/** For a mistake in the attrs, which are always known. */
export function refuse(site: Site, problem: Problem): never {
  throw refusal(site, problem);
}

export function wrongShape(name: string, value: Value, rule: Problem): Problem {
  return say`${name} has shape ${value.shown}, and must have ${rule}`;
}

/** The values given for one input arg: none if the op has no such arg. */
export function inputsNamed({ call }: Site, inputs: readonly Value[], name: string): readonly Value[] {
  let start = 0;
  for (let arg = 0; arg < call.inputCounts.length; arg++) {
    const count = call.inputCounts[arg]!;
    if (call.def.inputs[arg]!.name === name) return inputs.slice(start, start + count);
    start += count;
  }
  return [];
}
