/** The relatives of Dropout. */
import { checkOptions } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { inDType } from "../../library/nn/precision.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkDataFormat, type GridOptions } from "../spatial/grid.ts";
import { checkRate, Dropout, Noise, type NoiseOptions } from "./dropout.ts";

abstract class SpatialDropout extends Dropout {
  /** The number of spatial axes. */
  protected static readonly rank: number = 2;
  readonly #axes: number;

  constructor(rate: number, options: NoiseOptions & GridOptions = {}) {
    const attempt = `create ${new.target.name}`;
    checkOptions(attempt, options, ["seed", "dataFormat", "dtype", "trainable", "activityRegularizer"]);
    const { dataFormat: _, ...rest } = options;
    const shared = Array<number>(new.target.rank).fill(1);
    const noiseShape = checkDataFormat(attempt, options) ? [null, null, ...shared] : [null, ...shared, null];
    super(rate, { ...rest, noiseShape });
    this.#axes = noiseShape.length;
  }

  protected override accept(x: Input): Tensor {
    return this.floats(x, Array<number>(this.#axes).fill(-1));
  }
}

/** Drops whole channels of [batch, steps, channels]. */
export class SpatialDropout1D extends SpatialDropout {
  protected static override readonly rank = 1;
}

/** Drops whole channels of [batch, height, width, channels]. */
export class SpatialDropout2D extends SpatialDropout {}

/** Drops whole channels of [batch, depth, height, width, channels]. */
export class SpatialDropout3D extends SpatialDropout {
  protected static override readonly rank = 3;
}

/** What `selu` tends to for negative inputs. */
const SATURATION = -1.7580993408473766;

/** A dropout for `selu`, which keeps a mean of 0 and a variance of 1. */
export class AlphaDropout extends Dropout {
  protected override disturb(x: Tensor, rate: number, seed: Tensor): Tensor {
    const isKept = raw.StatelessRandomUniform(this.maskShape(x), seed).greaterEqual(rate);
    const gain = 1 / Math.sqrt((1 - rate) * (1 + rate * SATURATION ** 2));
    return raw
      .SelectV2(isKept, x, SATURATION)
      .sub(SATURATION * rate)
      .mul(gain);
  }
}

function normalLike(x: Tensor, stddev: number, seed: Tensor): Tensor {
  return inDType(raw.StatelessRandomNormal(raw.Shape(x), seed).mul(stddev), x.dtype);
}

/** In training, adds normal noise with this standard deviation. */
export class GaussianNoise extends Noise {
  constructor(stddev: number, options: NoiseOptions = {}) {
    super((attempt) => checkNumber(attempt, "stddev", stddev, "of at least 0"), options);
  }

  protected override accept(x: Input): Tensor {
    return this.floats(x);
  }

  protected disturb(x: Tensor, stddev: number, seed: Tensor): Tensor {
    return x.add(normalLike(x, stddev, seed));
  }
}

/** In training, multiplies by normal noise with the mean and the variance of a dropout at this rate. */
export class GaussianDropout extends Noise {
  constructor(rate: number, options: NoiseOptions = {}) {
    super((attempt) => checkRate(attempt, rate), options);
  }

  protected override accept(x: Input): Tensor {
    return this.floats(x);
  }

  protected disturb(x: Tensor, rate: number, seed: Tensor): Tensor {
    return x.mul(normalLike(x, Math.sqrt(rate / (1 - rate)), seed).add(1));
  }
}
