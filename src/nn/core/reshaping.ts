/** Layers that move elements, and keep the batch axis first. */
import { cannot } from "../../../ffi/error.ts";
import type { DType } from "../../../meta/dtypes.ts";
import { show } from "../../../meta/show.ts";
import { checkInteger } from "../../base/options.ts";
import { type Int, over, product, rowShape } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { elementCount } from "../../tensor/values.ts";
import { rankOf, refuseInput } from "../base/axes.ts";
import { BaseLayer } from "../base/base_layer.ts";
import type { Floats, ForwardOptions, LayerInputs, LayerOptions } from "../base/types.ts";
import { channelsToEnd, checkDataFormat, type GridOptions } from "../spatial/grid.ts";

/** How many elements each example has. */
function rowSize(x: Tensor): Int {
  return x.rank === 0 ? refuseInput(x, "and must be [batch, ...]") : product(rowShape(x));
}

/** Gives its input back. */
export class Identity extends BaseLayer {
  constructor(options: LayerOptions = {}) {
    super(options, [], { keepsMask: true });
  }

  protected override accept(x: Input): Tensor {
    return this.elements(x);
  }

  protected call(x: Tensor): Tensor {
    return raw.Identity(x);
  }
}

/** Its output has the dtype of its input. */
export interface Flatten {
  /** Its output. */
  forward<D extends DType = "float32">(x: Input<D>, options?: LayerInputs): Tensor<D>;
  forward(x: Input, options?: ForwardOptions): Floats;
}

/** Joins all axes but the first: from [batch, ...] to [batch, features]. Channels that come first are moved last. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the interface only narrows an inherited method.
export class Flatten extends BaseLayer {
  readonly #isChannelsFirst: boolean;

  constructor(options: GridOptions = {}) {
    super(options, ["dataFormat"]);
    this.#isChannelsFirst = checkDataFormat(this.attempt, options);
  }

  protected override accept(x: Input): Tensor {
    return this.elements(x);
  }

  protected call(x: Tensor): Tensor {
    const features = rowSize(x);
    const ordered = this.#isChannelsFirst && rankOf(x) > 2 ? channelsToEnd(x, rankOf(x) - 2) : x;
    return raw.Reshape(ordered, [typeof features === "number" && features > 0 ? -1 : x.dim(0), features]);
  }
}

/** Gives each example another shape, in which one size may be -1. */
export class Reshape extends BaseLayer {
  readonly #shape: number[];

  constructor(targetShape: readonly number[], options: LayerOptions = {}) {
    super(options);
    if (!Array.isArray(targetShape) || targetShape.indexOf(-1) !== targetShape.lastIndexOf(-1))
      throw cannot(this.attempt, `the shape must be an array with at most one -1, not ${show(targetShape)}`);
    this.#shape = targetShape.map((size) => checkInteger(this.attempt, "each size", size, [-1]));
  }

  protected override accept(x: Input): Tensor {
    return this.elements(x);
  }

  protected call(x: Tensor): Tensor {
    const [shape, count] = [this.#shape, rowSize(x)];
    const stated = Math.abs(elementCount(shape));
    if (typeof count === "number" && (shape.includes(-1) ? count % stated !== 0 : count !== stated))
      refuseInput(x, `and its examples do not fill the shape ${show(shape)}`);
    return raw.Reshape(x, [x.dim(0), ...shape.map((size) => (size === -1 ? over(count, stated) : size))]);
  }
}

/** Reorders the axes of each example, which count from 1: `[2, 1]` swaps those of [batch, a, b]. */
export class Permute extends BaseLayer {
  readonly #order: number[];

  constructor(dims: readonly number[], options: LayerOptions = {}) {
    super(options);
    if (!Array.isArray(dims) || !dims.every((_, at) => dims.includes(at + 1)))
      throw cannot(this.attempt, `it takes the axes from 1 up, each once, not ${show(dims)}`);
    this.#order = [0, ...dims];
  }

  protected override accept(x: Input): Tensor {
    return this.elements(
      x,
      this.#order.map(() => -1),
    );
  }

  protected call(x: Tensor): Tensor {
    return x.transpose(this.#order);
  }
}

/** From [batch, features] to [batch, count, features]. */
export class RepeatVector extends BaseLayer {
  readonly #count: number;

  constructor(count: number, options: LayerOptions = {}) {
    super(options);
    this.#count = checkInteger(this.attempt, "count", count, [1]);
  }

  protected override accept(x: Input): Tensor {
    return this.elements(x, ["batch", "features"]);
  }

  protected call(x: Tensor): Tensor {
    return raw.Tile(x.expandDims(1), [1, this.#count, 1]);
  }
}
