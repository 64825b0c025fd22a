/** Layers that make categories with no vocabulary. */
import { show, showShape } from "../../../meta/show.ts";
import { checkInteger } from "../../base/options.ts";
import { shapeOf } from "../../graph/sizes.ts";
import { ensure } from "../../library/composite/checks.ts";
import { withShape } from "../../library/composite/sparse_tensor.ts";
import { refuse } from "../../library/define.ts";
import { isInteger, tensorOf } from "../../library/operands.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { compatibleShapes } from "../../tensor/convert.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import type { Features } from "../base/adapt.ts";
import type { LayerInputs } from "../base/types.ts";
import { bucketsOf, type Salt, saltOf } from "./buckets.ts";
import { Encoder } from "./encoder.ts";
import { type AnyTensor, type EncodingOptions, encode, featuresOf, mapValues, valuesOf } from "./encoding.ts";

/** What a CategoryEncoding takes besides its ids. */
export interface CountInputs extends LayerInputs {
  /** With the mode "count", what each id counts for. */
  countWeights?: Features;
}

/**
 * From ids below `numTokens` to vectors that mark or count them: by default, "multi_hot". Other ids are left out.
 *
 * @example
 * ```ts
 * new tf.nn.CategoryEncoding(3, { outputMode: "count" }).forward([[0, 2, 2]]).toArray(); // [[1, 0, 2]]
 * ```
 */
export class CategoryEncoding<Out = Tensor> extends Encoder<Features, Out, CountInputs> {
  readonly #depth: number;

  constructor(numTokens: number, options: EncodingOptions<"multi_hot" | "one_hot" | "count"> = {}) {
    super(options, {
      known: [],
      modes: ["multi_hot", "one_hot", "count"],
      inputDtype: "int64",
      inputs: ["countWeights"],
    });
    this.#depth = checkInteger(this.attempt, "numTokens", numTokens, [1]);
  }

  protected encode(x: Features, options: CountInputs): AnyTensor {
    const target = { ...this.encoding, depth: this.#depth };
    const ids = mapValues(featuresOf(x, "int64"), (values) => castTo(values, "int64"));
    if (options.countWeights === undefined) return encode(ids, target);
    if (target.outputMode !== "count") refuse(`countWeights need the outputMode "count"`);
    const weights = featuresOf(options.countWeights);
    checkAlike([valuesOf(ids), valuesOf(weights)], "the ids and countWeights");
    return encode(ids, { ...target, weights });
  }
}

/** The options of a new Hashing. */
export interface HashingOptions extends EncodingOptions<"int" | "one_hot" | "multi_hot" | "count"> {
  /** The value that stands for padding. It has bin 0 to itself. */
  maskValue?: string | number | bigint;
  /** With it, the hash is SipHash, and else FarmHash. */
  salt?: Salt;
}

/**
 * Spreads strings or integers over `numBins` ids, the same way on every machine and in Keras.
 *
 * @example
 * ```ts
 * new tf.nn.Hashing(3).forward(["A", "B", "C"]).toArray(); // [1n, 0n, 1n]
 * ```
 */
export class Hashing<Out = Tensor> extends Encoder<Features, Out> {
  readonly #depth: number;
  readonly #maskValue: HashingOptions["maskValue"];
  readonly #salt: number[] | undefined;

  constructor(numBins: number, options: HashingOptions = {}) {
    super(options, {
      known: ["maskValue", "salt"],
      modes: ["int", "one_hot", "multi_hot", "count"],
      inputDtype: "string",
    });
    this.#depth = checkInteger(this.attempt, "numBins", numBins, [1]);
    this.#maskValue = numBins > 1 ? (options.maskValue ?? undefined) : undefined;
    this.#salt = saltOf(this.attempt, options.salt);
  }

  protected encode(x: Features): AnyTensor {
    const depth = this.#depth;
    const hash = (values: Tensor): Tensor => {
      if (this.#maskValue === undefined) return bucketsOf(values, depth, this.#salt);
      const isMasked = values.equal(tensorOf(this.#maskValue, values.dtype));
      return raw.SelectV2(isMasked, 0n, bucketsOf(values, depth - 1, this.#salt).add(1));
    };
    return encode(mapValues(featuresOf(x, tokenDTypeOf(x)), hash), { ...this.encoding, depth });
  }
}

/** What TensorFlow's own crosses are hashed with. */
const CROSS_KEY = 0xdecafcaffe;

/**
 * Gives one of `numBins` ids to each combination of two or more features of one shape, strings or integers.
 *
 * @example
 * ```ts
 * new tf.nn.HashedCrossing(5).forward([["A", "B"], [101, 101]]).toArray(); // [1n, 4n]
 * ```
 */
export class HashedCrossing<Out = Tensor> extends Encoder<readonly Input[], Out> {
  readonly #depth: number;

  constructor(numBins: number, options: EncodingOptions<"int" | "one_hot"> = {}) {
    super(options, { known: [], modes: ["int", "one_hot"], inputDtype: "string" });
    this.#depth = checkInteger(this.attempt, "numBins", numBins, [1]);
  }

  protected encode(features: readonly Input[]): AnyTensor {
    if (!Array.isArray(features) || features.length < 2)
      refuse(`it takes an array of two features or more, not ${show(features)}`);
    const given = features.map((feature) => tensorOf(feature, tokenDTypeOf(feature)));
    checkAlike(given, "the features");
    const columns = given.map((feature) => {
      if (isInteger(feature.dtype)) return castTo(feature, "int64").reshape([-1, 1]);
      return feature.dtype === "string"
        ? feature.reshape([-1, 1])
        : refuse(`it takes strings or integers, not ${feature.dtype}`);
    });
    const [, ids] = raw.SparseCross([], [], [], columns, {
      hashed_output: true,
      num_buckets: this.#depth,
      hash_key: CROSS_KEY,
      out_type: "int64",
      internal_type: "int64",
    });
    return encode(withShape(raw.Reshape(ids, shapeOf(given[0]!)), partialShapeOf(given[0]!)), {
      ...this.encoding,
      depth: this.#depth,
    });
  }
}

/** Plain numbers are integers here: as float32, large ones would be rounded. */
function tokenDTypeOf(given: unknown): "int64" | undefined {
  return [given].flat(Infinity).every(Number.isInteger) ? "int64" : undefined;
}

function checkAlike([first, ...others]: Tensor[], what: string): void {
  for (const other of others) {
    const shapes = [first!, other].map(partialShapeOf);
    if (!compatibleShapes(shapes[0]!, shapes[1]!))
      refuse(`${what} must have one shape, not ${shapes.map(showShape).join(" and ")}`);
    ensure(raw.Shape(first).equal(raw.Shape(other)), `${what} must have one shape`);
  }
}
