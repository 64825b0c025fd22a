import type { TensorSpec } from "../../function/arguments.ts";
import { type Compiled, compile } from "../../function/compile.ts";
import { commonShape } from "../../tensor/convert.ts";
import { leavesOf, withLeaves } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";

type Body<Result> = (batch: readonly unknown[]) => Result;
type Shape = ReturnType<typeof commonShape>;

/** Enough for full batches and a smaller last one. Known sizes make for a faster step. */
const EXACT_TRACES = 2;

/** A step that is traced for the first shapes it meets, and then with the sizes that vary left unknown. */
export class CompiledStep<Result = Tensor> implements Disposable {
  readonly #body: Body<Result>;
  readonly #xla: boolean;
  readonly #exact: Compiled<[unknown], Result>;
  readonly #exactKeys = new Set<string>();
  #general: Compiled<[unknown], Result> | undefined;
  /** What all the batches so far have in common. */
  #shapes: Shape[] | undefined;

  constructor(body: Body<Result>, xla: boolean) {
    this.#body = body;
    this.#xla = xla;
    this.#exact = compile(body as (batch: unknown) => Result, { xla });
  }

  call(batch: readonly unknown[]): Result {
    return this.#compiledFor(batch)(batch);
  }

  /** Calls a step that gives scores, and reads them. */
  run(this: CompiledStep, batch: readonly unknown[]): ArrayLike<number> {
    using scores = this.call(batch);
    return scores.data() as ArrayLike<number>;
  }

  #compiledFor(batch: readonly unknown[]): Compiled<[unknown], Result> {
    const tensors = leavesOf(batch) as Tensor[];
    const key = tensors.map(({ shape }) => shape).join(";");
    if (this.#exactKeys.has(key)) return this.#exact;

    const before = this.#shapes;
    const shapes = tensors.map(({ shape }, i) => (before ? commonShape(before[i] as Shape, shape) : shape));
    this.#shapes = shapes;
    if (this.#exactKeys.size < EXACT_TRACES) {
      this.#exactKeys.add(key);
      return this.#exact;
    }
    if (this.#general && JSON.stringify(shapes) === JSON.stringify(before)) return this.#general;
    const specs = tensors.map(({ dtype }, i) => ({ dtype, shape: shapes[i] }));
    const signature = [withLeaves(batch, specs) as TensorSpec[]];
    this.#general?.dispose();
    this.#general = compile(this.#body as (batch: unknown) => Result, { xla: this.#xla, signature });
    return this.#general;
  }

  [Symbol.dispose](): void {
    this.#exact.dispose();
    this.#general?.dispose();
  }
}
