import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkInteger, refuseStray } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { shapeOf } from "../../graph/sizes.ts";
import { ensure } from "../../library/composite/checks.ts";
import { axesOf } from "../../library/operands.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import { tidy } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { Variable } from "../../variable/variable.ts";
import { type AdaptData, type Features, forEachBatch } from "../base/adapt.ts";
import { Encoder } from "./encoder.ts";
import { type AnyTensor, type EncodingOptions, encode, featuresOf, mapValues, valuesOf } from "./encoding.ts";
import { Quantiles } from "./quantiles.ts";

/** The options of a new Discretization. It takes either `binBoundaries` or `numBins`. */
export interface DiscretizationOptions extends EncodingOptions<"int" | "one_hot" | "multi_hot" | "count"> {
  /** In rising order. Each is the least value of the bin above it. */
  binBoundaries?: readonly number[];
  /** How many bins `adapt` makes, each with an equal share of the data. */
  numBins?: number;
  /** How far a share may be off, as a fraction of the data. By default, 0.01. Less takes more memory. */
  epsilon?: number;
}

/**
 * Gives each number the id of the range that it falls in.
 *
 * @example
 * ```ts
 * using ages = new tf.nn.Discretization({ binBoundaries: [18, 65] });
 * ages.forward([7, 18, 70]).toArray(); // [0n, 1n, 2n]
 * ```
 */
export class Discretization<Out = Tensor> extends Encoder<Features, Out> {
  /** NaN until they are learnt. */
  readonly binBoundaries: Variable<"float64">;
  readonly #epsilon: number;

  constructor(options: DiscretizationOptions) {
    super(options, {
      known: ["binBoundaries", "numBins", "epsilon"],
      modes: ["int", "one_hot", "multi_hot", "count"],
      inputDtype: "float32",
    });
    const { attempt } = this;
    const { binBoundaries: given, numBins } = options;
    this.#epsilon = checkNumber(attempt, "epsilon", options.epsilon ?? 0.01, "from 0 to 1");
    if ((given === undefined) === (numBins === undefined))
      throw invalid(`Cannot ${attempt}: give it either binBoundaries or numBins`);
    const rises = (value: number, i: number) =>
      typeof value === "number" && value >= (given![i - 1] ?? value);
    if (given !== undefined && !(Array.isArray(given) && given.every(rises)))
      throw invalid(`Cannot ${attempt}: binBoundaries must be numbers in rising order, not ${show(given)}`);
    const values = given
      ? Float64Array.from(given)
      : new Float64Array(checkInteger(attempt, "numBins", numBins, [1, 2 ** 24]) - 1).fill(NaN);
    this.binBoundaries = new Variable(values, { name: "binBoundaries", trainable: false });
  }

  /** Learns boundaries that give each bin an equal share of the data. NaNs are left out. */
  adapt(data: AdaptData, ...stray: []): this {
    refuseStray("adapt Discretization", [data], stray);
    const quantiles = new Quantiles(this.#epsilon);
    forEachBatch("adapt Discretization", data, (batch) =>
      quantiles.add(castTo(valuesOf(numbersOf(batch)), "float64").data() as Float64Array),
    );
    if (quantiles.count === 0) throw invalid("Cannot adapt Discretization: the data has no numbers");
    const bins = this.binBoundaries.size + 1;
    this.binBoundaries.assign(Float64Array.from(quantiles.at(axesOf(bins - 1).map((i) => (i + 1) / bins))));
    return this;
  }

  protected encode(x: Features): AnyTensor {
    const areLearnt = () => raw.IsNan(this.binBoundaries).logicalNot().all();
    if (!eagerly(() => tidy(() => areLearnt().item())))
      ensure(areLearnt(), "it has no boundaries. Call adapt, or restore a checkpoint");
    const ids = mapValues(numbersOf(x), (values) => this.#binsOf(values));
    return encode(ids, { ...this.encoding, depth: this.binBoundaries.size + 1 });
  }

  #binsOf(values: Tensor): Tensor {
    // The float32 nearest to 0.7 is below it, and must not fall short of a boundary of 0.7.
    const dtype = values.dtype === "float32" ? "float32" : "float64";
    const row = (x: Tensor): Tensor => castTo(x, dtype).reshape([1, -1]);
    const bins = raw.UpperBound(row(this.binBoundaries.read()), row(values), { out_type: "int64" });
    return raw.Reshape(bins, shapeOf(values));
  }
}

/** Plain numbers keep all their digits, which a timestamp needs. */
function numbersOf(given: unknown): AnyTensor {
  return featuresOf(given, ArrayBuffer.isView(given) ? undefined : "float64");
}
