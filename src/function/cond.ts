/** Branching on a tensor. Eager code runs one branch; a trace holds them all. */

import { invalid } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import { show, showShape } from "../../meta/show.ts";
import { callSync, checkOptions, refuseAsync, refuseStray } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import type { Composite } from "../tensor/composite.ts";
import { asTensor } from "../tensor/convert.ts";
import { Operand } from "../tensor/operand.ts";
import { tidy } from "../tensor/scope.ts";
import { disposable, isValueArray, leavesOf, mapLeaves } from "../tensor/structure.ts";
import { isEager, partialShapeOf, type Tensor } from "../tensor/tensor.ts";
import type { TensorLike } from "../tensor/values.ts";
import { traceBranches } from "./branch.ts";
import { Template } from "./template.ts";

/** A result with its Variables read, and its JS values made tensors. */
export type Tensorized<T> =
  T extends Operand<infer D extends DType>
    ? Tensor<D>
    : T extends Composite
      ? T
      : T extends TensorLike
        ? Tensor
        : T extends object
          ? { -readonly [K in keyof T]: Tensorized<T[K]> } & Disposable
          : T;

/** A condition or an index, as a scalar. */
export function scalarOf(value: unknown, attempt: string, dtypes: readonly [DType, ...DType[]]): Tensor {
  const tensor = asTensor(value, attempt, dtypes[0]);
  const shape = partialShapeOf(tensor);
  if (!dtypes.includes(tensor.dtype) || shape?.some((size) => size !== 1 && size !== -1)) {
    throw invalid(`Cannot ${attempt}: it takes one ${dtypes[0]}, not ${tensor.dtype} ${showShape(shape)}`);
  }
  return shape?.length === 0 ? tensor : raw.Reshape(tensor, []);
}

const isNothing = (leaf: unknown): boolean => leaf === null || leaf === undefined;

/** A number takes the dtype of what the first branch has in its place. */
function tensorize(leaf: unknown, name: string, like?: unknown): unknown {
  return isNothing(leaf)
    ? leaf
    : asTensor(leaf, `return a value from ${name}`, like instanceof Operand ? like.dtype : undefined);
}

function choose(selector: Tensor, branches: readonly (() => unknown)[], name: string): unknown {
  for (const branch of branches) refuseAsync(name, branch);
  const run = (branch: () => unknown) =>
    mapLeaves(callSync(name, branch), (leaf) => tensorize(leaf, name), isValueArray);
  if (isEager(selector)) {
    const index = selector.dtype === "bool" ? Number(!selector.item()) : Number(selector.item());
    return disposable(run(branches[index] ?? branches.at(-1)!));
  }
  let first: Template;
  const bodies = branches.map((branch, at) => () => {
    if (at === 0) first = new Template(run(branch));
    const models = leavesOf(first.structure);
    const what = `run ${name}: the result of each branch`;
    const leaves = at === 0 ? models : first.leavesOf(callSync(name, branch), what);
    if (leaves.some((leaf, i) => isNothing(leaf) !== isNothing(models[i]))) {
      throw invalid(`Cannot run ${name}: one branch returns a tensor where another returns nothing`);
    }
    return leaves.flatMap((leaf, i) => (isNothing(leaf) ? [] : (tensorize(leaf, name, models[i]) as Tensor)));
  });
  const outputs = traceBranches(
    selector.dtype === "int64" ? raw.Cast(selector, { DstT: "int32" }) : selector,
    bodies,
    name,
  );
  return disposable(mapLeaves(first!.structure, (leaf) => (isNothing(leaf) ? leaf : outputs.shift())));
}

/**
 * Runs `whenTrue` or `whenFalse`. While tracing, both must return the same structure and dtypes. Like
 * `tidy`, it frees the tensors that a branch makes and does not return.
 *
 * @example
 * ```ts
 * const x = tf.tensor(-2);
 * tf.cond(x.less(0), () => x.neg(), () => x).item(); // 2
 * ```
 */
export function cond<T>(
  condition: Input<"bool">,
  whenTrue: () => T,
  whenFalse: () => unknown,
  ...extra: []
): Tensorized<T> {
  refuseStray("run cond", [condition, whenTrue, whenFalse], extra);
  return tidy(() =>
    choose(scalarOf(condition, "run cond", ["bool"]), [whenTrue, whenFalse], "cond"),
  ) as Tensorized<T>;
}

/**
 * Runs the branch at `index`. For an index out of range it runs `default`, or else the last branch.
 *
 * @example
 * ```ts
 * tf.switchCase(1, [() => 10, () => 20], { default: () => 0 }).item(); // 20
 * ```
 */
export function switchCase<T>(
  index: Input<"int32" | "int64">,
  branches: readonly (() => T)[],
  options: { default?: () => T } = {},
  ...extra: []
): Tensorized<T> {
  refuseStray("run switchCase", [index, branches, options], extra);
  checkOptions("run switchCase", options, ["default"]);
  if (!Array.isArray(branches) || branches.length === 0) {
    throw invalid(
      `Cannot run switchCase: the branches must be an array of one function or more, not ${show(branches)}`,
    );
  }
  const all = options.default ? [...branches, options.default] : branches;
  return tidy(() =>
    choose(scalarOf(index, "run switchCase", ["int32", "int64"]), all, "switchCase"),
  ) as Tensorized<T>;
}
