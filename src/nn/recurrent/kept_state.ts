import { raw } from "../../ops/raw.ts";
import { tidy } from "../../tensor/scope.ts";
import { leavesOf, withLeaves } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Variable } from "../../variable/variable.ts";
import { checkBatch, zeroVariable } from "../base/batch_state.ts";
import { Module } from "../module.ts";

/** The state of a stateful layer between its calls. It starts as zeros, and the first call fixes its batch. */
export class KeptState extends Module {
  /** The tensors of the state. */
  readonly parts: Variable[] = [];

  /** The state, in the structure of `like`. Call it inside a `tidy`. */
  read<State>(like: State): State {
    return withLeaves(
      like,
      this.#partsFor(like).map((part) => part.read()),
    ) as State;
  }

  write(state: unknown): void {
    const tensors = leavesOf(state) as Tensor[];
    for (const [i, part] of this.#partsFor(state).entries()) part.assign(tensors[i]!);
  }

  reset(): void {
    for (const part of this.parts) tidy(() => void part.assign(raw.ZerosLike(part)));
  }

  #partsFor(state: unknown): Variable[] {
    const tensors = leavesOf(state) as Tensor[];
    if (this.parts.length === 0)
      this.parts.push(...tensors.map((part) => zeroVariable("state", part.dtype, part.shape)));
    checkBatch(tensors[0]!, this.parts[0]!);
    return this.parts;
  }
}
