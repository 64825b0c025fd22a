import { isComposite } from "../../tensor/composite.ts";
import { leavesOf } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Scores } from "./types.ts";

/** The means of the scores over a number of batches, in which each example counts the same. */
export class Means {
  batches = 0;
  readonly #names: readonly string[];
  #sums: number[];
  #examples = 0;

  constructor(names: readonly string[]) {
    this.#names = names;
    this.#sums = names.map(() => 0);
  }

  add(scores: ArrayLike<number>, examples: number): void {
    for (let i = 0; i < scores.length; i++) this.#sums[i]! += scores[i]! * examples;
    this.#examples += examples;
    this.batches++;
  }

  /** Takes in the examples of other processes. `total` sums numbers over them all. */
  pool(total: (numbers: readonly number[]) => readonly number[]): void {
    [this.#examples = 0, ...this.#sums] = total([this.#examples, ...this.#sums]);
  }

  get scores(): Scores<string> {
    const means = this.#names.map((name, i) => [name, this.#sums[i]! / this.#examples]);
    return Object.fromEntries(means);
  }
}

/** The first size of the labels, or else of the inputs. A batch of scalars is one example. */
export function examplesIn([x, labels]: readonly unknown[]): number {
  return (leavesOf([labels, x], isComposite) as Tensor[]).find(({ rank }) => rank !== 0)?.shape[0] ?? 1;
}
