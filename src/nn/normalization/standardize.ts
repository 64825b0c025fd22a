/** Layers that bring raw features to a useful range. */
import { cannot } from "../../../ffi/error.ts";
import { showShape } from "../../../meta/show.ts";
import { checkFlag, refuseStray } from "../../base/options.ts";
import { moments } from "../../library/nn/normalization.ts";
import { inDType, widened } from "../../library/nn/precision.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import type { Input } from "../../ops/types.ts";
import { asTensor } from "../../tensor/convert.ts";
import type { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Variable } from "../../variable/variable.ts";
import { type AdaptData, forEachBatch } from "../base/adapt.ts";
import { type Axes, alignedWith, checkAxes, otherAxes, shapeAround, sizesAlong } from "../base/axes.ts";
import { BaseLayer } from "../base/base_layer.ts";
import type { LayerOptions, Weight } from "../base/types.ts";

/** The options of a new Normalization. */
export interface NormalizationOptions extends LayerOptions {
  /** The axes along which each place has its own statistics. By default, the last. With null, there are none. */
  axis?: Axes | null;
  /** With `variance`, in the place of `adapt`. */
  mean?: Input;
  variance?: Input;
  /** Turns standardised values back into raw ones. By default, false. */
  invert?: boolean;
}

/** A constant as JS values, which fit any dtype and need no freeing. */
function numbersOf(attempt: string, value: Input): Input {
  return eagerly(() => tidy(() => asTensor(value, attempt, "float64").cast("float64").toArray()));
}

/**
 * Gives each feature a mean of 0 and a variance of 1, by statistics that it is given or that `adapt` finds.
 *
 * @example
 * ```ts
 * using normalization = new tf.nn.Normalization().adapt([[0], [4]]);
 * normalization.forward([[4]]).toArray(); // [[1]]
 * ```
 */
export class Normalization extends BaseLayer {
  /** Absent where the statistics are options. */
  readonly mean: Weight | undefined;
  readonly variance: Weight | undefined;
  /** How many values each mean is of. */
  readonly count: Variable<"int64"> | undefined;
  readonly #axes: number[];
  readonly #given: Input[] | undefined;
  readonly #inverts: boolean;

  constructor(options: NormalizationOptions = {}) {
    super(options, ["axis", "mean", "variance", "invert"], { keepsMask: true });
    const { attempt } = this;
    const { axis = -1, mean, variance } = options;
    this.#axes = checkAxes(attempt, "axis", axis ?? []);
    this.#inverts = checkFlag(attempt, "invert", options.invert ?? false);
    if ((mean == null) !== (variance == null))
      throw cannot(attempt, "give both mean and variance, or neither");
    this.#given = mean == null ? undefined : [numbersOf(attempt, mean), numbersOf(attempt, variance!)];
    if (this.#given) return;
    const shape = sizesAlong(this.#axes);
    this.addWeight("mean", { shape, trainable: false, initializer: "zeros" });
    this.addWeight("variance", { shape, trainable: false, initializer: "ones" });
    this.addWeight("count", { shape: [], trainable: false, initializer: () => 0, dtype: "int64" });
  }

  /** Sets the statistics to those of some examples, or of a Dataset's batches. */
  adapt(data: AdaptData, ...stray: never[]): this {
    const attempt = "adapt Normalization";
    refuseStray(attempt, [data], stray);
    if (this.#given) throw cannot(attempt, "it was given its mean and variance");
    const pooled = {
      count: 0,
      shape: [] as readonly number[],
      means: [] as number[],
      squares: [] as number[],
    };
    forEachBatch(attempt, data, (batch) => {
      const x = inDType(asTensor(batch, attempt, "float64"), "float64");
      if (x.size === 0) return;
      const [mean, variance] = moments(x, otherAxes(x, this.#axes));
      if (pooled.count > 0 && String(mean.shape) !== String(pooled.shape))
        throw cannot(
          attempt,
          `its batches have features of shapes ${showShape(pooled.shape)} and ${showShape(mean.shape)}`,
        );
      const [before, added, variances] = [pooled.count, x.size / mean.size, variance.data() as Float64Array];
      pooled.count += added;
      pooled.shape = mean.shape;
      for (const [at, value] of (mean.data() as Float64Array).entries()) {
        const gap = value - (pooled.means[at] ?? 0);
        pooled.means[at] = (pooled.means[at] ?? 0) + (gap * added) / pooled.count;
        pooled.squares[at] =
          (pooled.squares[at] ?? 0) + variances[at]! * added + (gap ** 2 * before * added) / pooled.count;
      }
    });
    const { count, shape, means, squares } = pooled;
    if (count === 0) throw cannot(attempt, "the data has no examples");
    if (!means.every(Number.isFinite)) throw cannot(attempt, "the data holds NaN or an infinity");
    const shaped = (values: number[]) => raw.Reshape(Float64Array.from(values), shape);
    tidy(
      () => void this.setWeights([shaped(means), shaped(squares.map((sum) => sum / count)), BigInt(count)]),
    );
    return this;
  }

  protected override accept(x: Input): Tensor {
    const input = this.floats(this.numbers(x));
    return this.floats(input, shapeAround(input, this.#axes, this.mean?.shape));
  }

  protected call(x: Tensor): Tensor {
    const wide = widened(x);
    const statistics: Operand[] =
      this.#given?.map((values) => raw.BroadcastTo(values, sizesAlong(this.#axes)(x), { T: wide.dtype })) ??
      [this.mean!, this.variance!].map((weight) => this.read(weight, wide.dtype));
    const [mean, variance] = statistics.map((each) => alignedWith(x, this.#axes, each)) as [Operand, Operand];
    const deviation = variance.sqrt().maximum(1e-7);
    return inDType(this.#inverts ? wide.mul(deviation).add(mean) : wide.sub(mean).div(deviation), x.dtype);
  }
}

/** `x * scale + offset`, as floats. `new Rescaling(1 / 255)` brings pixels to the range from 0 to 1. */
export class Rescaling extends BaseLayer {
  readonly #scale: Input;
  readonly #offset: Input;

  /** Each may have a number for each channel. By default, `offset` is 0. */
  constructor(scale: Input, options: LayerOptions & { offset?: Input } = {}) {
    super(options, ["offset"], { keepsMask: true });
    this.#scale = numbersOf(this.attempt, scale);
    this.#offset = numbersOf(this.attempt, options.offset ?? 0);
  }

  protected override accept(x: Input): Tensor {
    return this.floats(this.numbers(x));
  }

  protected call(x: Tensor): Tensor {
    const scaled = raw.Mul(x, this.#scale);
    return this.#offset === 0 ? scaled : raw.AddV2(scaled, this.#offset);
  }
}
