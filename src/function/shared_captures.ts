import { constantNode } from "../graph/builder.ts";
import { dataOf, type Tensor } from "../tensor/tensor.ts";
import { callProgram } from "./call.ts";
import { elementOf, type Types } from "./func_roles.ts";
import { type Program, Traced } from "./program.ts";

export interface Member {
  readonly xla: boolean;
  readonly program: Program;
}

/** Programs traced again side by side, so that all take the same captures, or none. */
export class SharedCaptures implements Disposable {
  readonly traced: Traced;
  /** For each that returns a dataset, the types of its elements. */
  readonly elements: (Types | undefined)[] = [];

  constructor(members: readonly Member[], embeds: boolean) {
    const bodies = members.map(({ program, xla }) => (params: Tensor[]) => {
      const captures = program.captures.map((value) => (embeds ? constantNode(dataOf(value)) : value));
      const results = callProgram(program, [...params, ...captures], xla);
      this.elements.push(results[0] && elementOf(results[0]));
      return results;
    });
    const { trace, inputTypes } = members[0]!.program;
    this.traced = new Traced(trace.name, bodies, { types: inputTypes.slice(0, trace.params.length) });
  }

  [Symbol.dispose](): void {
    this.traced[Symbol.dispose]();
  }
}

const programIds = new WeakMap<Program, number>();
let programCount = 0;

/** For eager calls, as the context keeps a kernel for each new function name. The first program owns them. */
export function cachedSharedCaptures(members: readonly Member[], embeds: boolean): SharedCaptures {
  const ids = members.map(({ program }) => {
    if (!programIds.has(program)) programIds.set(program, ++programCount);
    return programIds.get(program);
  });
  return members[0]!.program.derived(`shared ${ids} ${embeds}`, () => new SharedCaptures(members, embeds));
}
