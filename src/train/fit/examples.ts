import { show, showShape } from "../../../meta/show.ts";
import { nextSeeds } from "../../context/random_seed.ts";
import { isInteger } from "../../library/operands.ts";
import { PHILOX } from "../../library/random/seeds.ts";
import { raw } from "../../ops/raw.ts";
import { isComposite } from "../../tensor/composite.ts";
import { asTensor } from "../../tensor/convert.ts";
import { tensor } from "../../tensor/create.ts";
import { dispose, tidy } from "../../tensor/scope.ts";
import { isValueArray, leavesOf, mapLeaves, withLeaves } from "../../tensor/structure.ts";
import { Tensor } from "../../tensor/tensor.ts";
import type { Resumable } from "./resume.ts";
import { type Batch, type Leaf, rowPicker, splitRows } from "./rows.ts";
import type { Source } from "./source.ts";
import type { Task } from "./task.ts";

const MOST_AT_ONCE = 128;
const ELEMENTS_AT_ONCE = 2 ** 16;

interface ExamplesOptions {
  readonly what: string;
  readonly batchSize: number;
  /** Whether the labels must be integers. */
  readonly hasClasses?: boolean;
}

/** Examples in memory, which are cut into batches. It holds references of its own to their tensors. */
export class Examples implements Source, Resumable {
  readonly what: string;
  /** With the number of a pass, it fixes that pass's order. Without it, they keep their own. */
  seed: readonly number[] | undefined;
  readonly #task: Task;
  readonly #batchSize: number;
  readonly #data: Batch;
  readonly #pickers: ReturnType<typeof rowPicker>[];
  /** The rows in use are from `#start` to before `#end`. */
  #start = 0;
  #end: number;
  #pass = 0;
  #skipped = 0;

  constructor(task: Task, data: Batch, { what, batchSize, hasClasses = false }: ExamplesOptions) {
    this.what = what;
    this.#task = task;
    this.#batchSize = batchSize;
    const areIds = [isInteger(task.inputDtype ?? "float32"), hasClasses];
    [this.#data, this.#pickers, this.#end] = tidy(() => {
      const tensors = data.map((part, at) => this.#tensorsOf(part, areIds[at] ?? false));
      const leaves = leavesOf(tensors, isComposite) as Leaf[];
      const count = leaves[0]?.shape[0];
      if (count !== undefined && leaves.every(({ shape }) => shape[0] === count))
        return [tensors, leaves.map(rowPicker), count] as const;
      const shapes =
        [...new Set(leaves.map(({ shape }) => showShape(shape)))].slice(0, 8).join(", ") || "none";
      throw task.error(
        `each tensor in ${what} needs one row for each example, and their shapes are ${shapes}. An array of tensors or typed arrays is several inputs, not rows`,
      );
    });
  }

  get length(): number {
    return Math.ceil((this.#end - this.#start) / this.#batchSize);
  }

  /** Gives each pass a new order. */
  shuffle(seed: number | undefined): void {
    const drawn = seed === undefined ? nextSeeds() : { seed, seed2: 0 };
    this.seed = drawn ? [drawn.seed, drawn.seed2] : [Math.floor(Math.random() * 2 ** 53), 0];
  }

  /** Gives up a share of its examples, those at the end. */
  holdOut(share: number, what: string): Examples {
    const count = this.#end;
    const kept = Math.floor(count * (1 - share));
    if (kept === 0 || kept === count)
      throw this.#task.error(
        `a validationSplit of ${share} leaves none of the ${count} examples to ${kept ? "validate" : "train"} on`,
      );
    const rest = new Examples(this.#task, this.#data, { what, batchSize: this.#batchSize });
    this.#end = rest.#start = kept;
    return rest;
  }

  /** Has the next pass carry on after so many batches. */
  seek(batches: number): void {
    this.#pass = Math.floor(batches / this.length);
    this.#skipped = batches % this.length;
  }

  *open(): Iterator<Batch> {
    const order = this.#order(this.#pass++);
    const first = this.#skipped * this.#batchSize;
    this.#skipped = 0;
    const stride = this.#batchesAtOnce * this.#batchSize;
    const waiting: Batch[] = [];
    try {
      for (let at = first; at < order.length; at += stride) {
        waiting.push(...this.#batches(order.subarray(at, at + stride)));
        while (waiting.length > 0) yield waiting.shift()!;
      }
    } finally {
      dispose(waiting);
    }
  }

  rows(indices: Int32Array): Batch {
    return tidy(() => {
      const wanted = tensor(indices);
      const picked = this.#pickers.map(({ pick }) => pick(wanted));
      return withLeaves(this.#data, picked, isComposite) as Batch;
    });
  }

  save(): Record<string, Tensor> {
    return this.seed ? { shuffle_seed: tensor([...this.seed], { dtype: "float64" }) } : {};
  }

  load(read: (name: string) => Tensor | undefined): void {
    this.seed &&= read("shuffle_seed")?.toArray<number[]>() ?? this.seed;
  }

  /** To gather a small batch costs a good part of its step, so several are gathered at once, and then split. */
  get #batchesAtOnce(): number {
    const leaves = leavesOf(this.#data, isComposite) as Leaf[];
    if (!leaves.every((leaf) => leaf instanceof Tensor)) return 1;
    const perRow = leaves.reduce((sum, { size, shape }) => sum + size / shape[0]!, 1);
    return Math.min(MOST_AT_ONCE, Math.ceil(ELEMENTS_AT_ONCE / (perRow * this.#batchSize)));
  }

  #batches(indices: Int32Array): Batch[] {
    const size = this.#batchSize;
    const count = Math.ceil(indices.length / size);
    if (count === 1) return [this.rows(indices)];
    const sizes = Array.from({ length: count }, (_, at) => Math.min(size, indices.length - at * size));
    const columns = tidy(() => leavesOf(this.rows(indices)).map((rows) => splitRows(rows as Tensor, sizes)));
    return sizes.map(
      (_, at) =>
        withLeaves(
          this.#data,
          columns.map((column) => column[at]),
        ) as Batch,
    );
  }

  #order(pass: number): Int32Array {
    const { seed } = this;
    const count = this.#end - this.#start;
    if (!seed) return Int32Array.from({ length: count }, (_, at) => this.#start + at);
    return tidy(() => {
      const [key, stream] = seed.map((part) => BigInt.asUintN(64, BigInt(part))) as [bigint, bigint];
      const counter = [BigInt(pass) << 32n, stream];
      return raw.StatelessShuffle(raw.Range(0, count, 1), [key], counter, PHILOX).data() as Int32Array;
    });
  }

  /** JS numbers become float32, unless the model is of float64, or they are whole and `areIds`. */
  #tensorsOf(part: unknown, areIds: boolean): unknown {
    const { attempt, inputDtype } = this.#task;
    const convert = (leaf: unknown) => {
      if (leaf === null || leaf === undefined) throw this.#task.error(`${this.what} holds ${show(leaf)}`);
      if (areIds && leaf === part && allAre(leaf, Number.isInteger)) return asTensor(leaf, attempt, "int64");
      const isWide = inputDtype === "float64" && allAre(leaf, (value) => typeof value === "number");
      return asTensor(leaf, attempt, isWide ? "float64" : undefined);
    };
    return mapLeaves(part, convert, (value) => isValueArray(value) || (value as unknown[]).length === 0);
  }

  [Symbol.dispose](): void {
    dispose([this.#data, this.#pickers]);
  }
}

function allAre(values: unknown, test: (value: unknown) => boolean): boolean {
  return Array.isArray(values) && values.every((value) => test(value) || allAre(value, test));
}
