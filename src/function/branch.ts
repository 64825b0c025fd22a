/** Traced branches: `If` and `Case`, and their gradient. */

import { invalid } from "../../ffi/error.ts";
import { zerosLike } from "../autodiff/rules/steps.ts";
import { type Backward, dense, gradientType } from "../autodiff/step.ts";
import { raw } from "../ops/raw.ts";
import { commonShape } from "../tensor/convert.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { apply, type HigherOrderOp } from "./higher_order.ts";
import { type Program, Traced } from "./program.ts";
import { Split } from "./split.ts";
import { describe, type ValueType } from "./value_type.ts";

/**
 * Traces every body, and runs one: for a bool selector the first if it is true, and for an int32 the one
 * at that index, or else the last.
 */
export function traceBranches(
  selector: Tensor,
  bodies: readonly (() => Tensor[])[],
  name = "cond",
): Tensor[] {
  using traced = new Traced(name, bodies);
  const { programs, program: first } = traced;
  for (const { resultTypes } of programs) {
    const at = resultTypes.findIndex(({ dtype }, i) => dtype !== first.resultTypes[i]!.dtype);
    if (at < 0) continue;
    throw invalid(
      `Cannot run ${name}: result ${at} is ${first.resultTypes[at]!.dtype} in one branch, and ${resultTypes[at]!.dtype} in another`,
    );
  }
  return apply(new Branching(programs), [selector, ...first.captures]);
}

/** Zeros for the gradient of a tensor, or of the variable that it is the handle of. */
export function zeroGradient(x: Tensor): Tensor {
  if (x.dtype !== "resource") return zerosLike(x);
  const { dtype, shape } = gradientType(x);
  return raw.Fill(shape && !shape.includes(-1) ? shape : raw.VariableShape(x), 0, { T: dtype });
}

/** What a branch returns in the place of another branch's residual. Equal shapes keep XLA content. */
function filler({ dtype, shape }: ValueType): Tensor {
  if (dtype === "variant") return raw.OptionalNone();
  return raw.Fill(
    (shape ?? []).map((size) => Math.max(size, 0)),
    dtype === "string" ? "" : 0,
    { T: dtype },
  );
}

class Branching implements HigherOrderOp {
  readonly programs: readonly Program[];

  constructor(programs: readonly Program[]) {
    this.programs = programs;
  }

  run([selector, ...captures]: readonly Tensor[]): Tensor[] {
    const types = this.programs
      .map((program) => program.resultTypes)
      .reduce((a, b) => a.map(({ dtype, shape }, i) => ({ dtype, shape: commonShape(shape, b[i]!.shape) })));
    const attrs = { Tout: types.map(({ dtype }) => dtype), output_shapes: types.map(({ shape }) => shape) };
    const branches = this.programs.map((program) => program.function());
    const kind = branches.some((branch) => branch.signature.isStateful) ? "" : "Stateless";
    const outputs =
      selector!.dtype === "bool"
        ? raw[`${kind}If`](selector, captures, {
            ...attrs,
            then_branch: branches[0],
            else_branch: branches[1],
          })
        : raw[`${kind}Case`](selector, captures, { ...attrs, branches });
    return outputs.map((output, i) => describe(output, types[i]!));
  }

  runForTape(
    [selector, ...captures]: readonly Tensor[],
    watched: boolean[],
  ): { outputs: Tensor[]; how: Backward } {
    const count = this.programs[0]!.resultTypes.length;
    const splits = this.programs.map((program) => Split.of(program, watched.slice(1)));
    const savedTypes = splits.map(({ forward }) => forward.resultTypes.slice(count));
    const forwardOf = (own: Split) => () => {
      const outputs = own.forward.replay(captures);
      const saved = splits.flatMap((split, i) =>
        split === own ? outputs.slice(count) : savedTypes[i]!.map(filler),
      );
      return [...outputs.slice(0, count), ...saved];
    };

    const how: Backward = ({ inputs: [selector, ...captures], outputs }, grads, [, ...wanted]) => {
      // Each branch has the results, and its own stretch of the residuals.
      const ofBranch = <T>(all: readonly T[], i: number): T[] => {
        const start = count + savedTypes.slice(0, i).flat().length;
        return [...all.slice(0, count), ...all.slice(start, start + savedTypes[i]!.length)];
      };
      const reached = splits.map((split, i) => split.connected(ofBranch(grads, i).map(Boolean), wanted));
      const places = wanted.flatMap((_, i) => (reached.some((branch) => branch[i]) ? i : []));
      const bodies = splits.map((split, i) => {
        const values = [...captures, ...ofBranch(outputs, i)];
        return () => {
          const found = split.pull({ values, grads: ofBranch(grads, i), wanted }, (backward, inputs) =>
            backward.replay(inputs),
          );
          return places.map((place) => (found[place] ? dense(found[place]) : zeroGradient(captures[place]!)));
        };
      });
      const gradients = places.length > 0 ? traceBranches(selector!, bodies, "cond_backward") : [];
      return [null, ...wanted.map((_, i) => gradients[places.indexOf(i)] ?? null)];
    };
    return { outputs: traceBranches(selector!, splits.map(forwardOf)), how };
  }
}
