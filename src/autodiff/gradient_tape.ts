import { invalid, TensorFlowError } from "../../ffi/error.ts";
import { DTYPES, type DType } from "../../meta/dtypes.ts";
import { show, showShape } from "../../meta/show.ts";
import { callSync, checkOptions, refuseStray } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import type { Composite } from "../tensor/composite.ts";
import { asTensor, compatibleShapes } from "../tensor/convert.ts";
import type { Operand } from "../tensor/operand.ts";
import { tidy } from "../tensor/scope.ts";
import { disposable, leavesLike, leavesOf, type Structure } from "../tensor/structure.ts";
import { partialShapeOf, Tensor } from "../tensor/tensor.ts";
import type { TensorLike } from "../tensor/values.ts";
import { Variable } from "../variable/variable.ts";
import { backprop, type Request } from "./backprop.ts";
import { valuesOnly, withGradients } from "./composites.ts";
import type { IndexedSlices } from "./indexed_slices.ts";
import { dense } from "./step.ts";
import { Tape } from "./tape.ts";

/** Tensors, Variables, SparseTensors and RaggedTensors, in nested arrays and objects. */
type Differentiable = Structure<Operand | Composite>;

/** The structure of some sources, with a gradient or `Also` in the place of each. */
export type GradientOf<S, Also = null> = [TensorLike] extends [S]
  ? unknown extends S
    ? S
    : Tensor | Also
  : S extends Operand<infer D extends DType>
    ? Tensor<D> | Also
    : S extends Composite
      ? S | Also
      : { -readonly [K in keyof S]: GradientOf<S[K], Also> } & Disposable;

/** The options of `GradientTape.gradient`. */
export interface GradientOptions {
  /** The gradient of the target, in its structure, with `null` for a part to leave out. Ones by default. */
  upstream?: unknown;
  /** Lets the gradient of a lookup come as `IndexedSlices`. */
  sparse?: boolean;
}

/**
 * Records ops, so that their results can be differentiated. Trainable Variables are watched unasked.
 *
 * @example
 * ```ts
 * const x = tf.tensor(3);
 * using tape = new tf.GradientTape();
 * tape.watch(x);
 * const y = tape.record(() => x.mul(x));
 * tape.gradient(y, x)?.item(); // 6
 * ```
 */
export class GradientTape implements Disposable {
  readonly #tape: Tape;
  readonly #persistent: boolean;
  #ended: string | undefined;

  /** A `persistent` tape gives any number of gradients, and holds its tensors until it is disposed. */
  constructor(options: { persistent?: boolean; watchVariables?: boolean } = {}) {
    checkOptions("create a GradientTape", options, ["persistent", "watchVariables"]);
    this.#tape = new Tape(options.watchVariables ?? true);
    this.#persistent = options.persistent ?? false;
  }

  get #live(): Tape {
    if (this.#ended === undefined) return this.#tape;
    throw new TensorFlowError("FAILED_PRECONDITION", `Cannot use this GradientTape: ${this.#ended}`);
  }

  /** Follows tensors or Variables through the ops that are recorded from now on. */
  watch(sources: Differentiable, ...extra: []): void {
    refuseStray("watch tensors", [sources], extra);
    for (const source of sourceTensors(sources, "watch")) this.#live.watch(source);
  }

  /** The Variables that it watches, in order of first use. */
  watchedVariables(): Variable[] {
    return [...this.#tape.variables];
  }

  /** Runs `callback`, and records its ops. */
  record<T>(callback: () => T, ...extra: []): T {
    refuseStray("record on a tape", [callback], extra);
    try {
      return this.#live.during(() => callSync("tape.record", callback));
    } finally {
      // If it ended inside the callback, what it recorded since is of no use.
      if (this.#ended !== undefined) this.#tape[Symbol.dispose]();
    }
  }

  /** Inside `record`, runs `callback` without recording it. */
  pause<T>(callback: () => T, ...extra: []): T {
    refuseStray("pause a tape", [callback], extra);
    return this.#live.paused(() => callSync("tape.pause", callback));
  }

  /**
   * The gradient of the sum of `target` for each source, in the sources' structure, or `null` for one
   * that the target does not depend on.
   */
  gradient<const S extends Differentiable>(
    target: Differentiable,
    sources: S,
    options: GradientOptions & { sparse: true },
  ): GradientOf<S, IndexedSlices | null>;
  gradient<const S extends Differentiable>(
    target: Differentiable,
    sources: S,
    options?: GradientOptions & { sparse?: false },
  ): GradientOf<S>;
  gradient(
    target: Differentiable,
    sources: Differentiable,
    options: GradientOptions = {},
    ...extra: []
  ): unknown {
    refuseStray("take a gradient", [target, sources, options], extra);
    checkOptions("take a gradient", options, ["upstream", "sparse"]);
    const tape = this.#live;
    const compute = () => {
      const request = {
        seeds: seedsFor(valuesOnly(target), valuesOnly(options.upstream)),
        sources: sourceTensors(sources, "differentiate by"),
      };
      const gradients = backprop(tape.steps, request);
      return withGradients(
        sources,
        options.sparse ? gradients : gradients.map((gradient) => gradient && dense(gradient)),
      );
    };
    const gradients = tidy(this.#persistent ? compute : () => tape.paused(compute));
    if (!this.#persistent)
      this.#end("it has given its gradient. Create it with { persistent: true } to take more");
    return disposable(gradients);
  }

  /** Frees the tensors that it holds. The gradients that it gave live on. */
  dispose(): void {
    this.#end("it has been disposed");
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #end(reason: string): void {
    this.#ended = reason;
    this.#tape[Symbol.dispose]();
  }
}

function sourceTensors(sources: unknown, verb: string): Tensor[] {
  return leavesOf(valuesOnly(sources)).map((source) => {
    if (source instanceof Variable) return source.handle;
    if (source instanceof Tensor) return source;
    throw invalid(
      `Cannot ${verb} ${show(source)}: it takes tensors and Variables. Make a tensor with tf.tensor first`,
    );
  });
}

function seedsFor(target: unknown, upstream: unknown): Request["seeds"] {
  const targets = leavesOf(target);
  const given =
    upstream === undefined ? [] : leavesLike(target, upstream, { what: "take a gradient: upstream" });
  return targets.flatMap((leaf, i) => {
    if (given[i] === null) return [];
    if (!(leaf instanceof Tensor || leaf instanceof Variable)) {
      throw invalid(
        `Cannot differentiate ${show(leaf)}: the target must be a tensor, or tensors in arrays and objects`,
      );
    }
    const dtype: DType = leaf.dtype;
    const { kind } = DTYPES[dtype];
    if (kind !== "float" && kind !== "complex" && given[i] === undefined) return [];
    const y = asTensor(leaf, "take a gradient");
    const seed =
      given[i] === undefined ? raw.OnesLike(y) : asTensor(given[i], "take a gradient: upstream", dtype);
    const [shape, seedShape] = [partialShapeOf(y), partialShapeOf(seed)];
    if (seed.dtype === dtype && compatibleShapes(shape, seedShape))
      return [[leaf instanceof Variable ? leaf.handle : y, seed] as const];
    throw invalid(
      `Cannot take a gradient: the target is ${dtype} ${showShape(shape)}, and upstream is ${seed.dtype} ${showShape(seedShape)}`,
    );
  });
}
