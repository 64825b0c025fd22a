import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkFlag } from "../../base/options.ts";
import { einsum } from "../../library/linalg/einsum.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Axes, axesIn, checkAxes, rankOf, refuseInput } from "../base/axes.ts";
import type { LayerOptions } from "../base/types.ts";
import { unitLength } from "../normalization/unit_length.ts";
import { Merge } from "./merges.ts";

/** The dot product of two inputs' examples, along one axis of both or an axis of each. */
export class Dot extends Merge {
  readonly #axes: number[];
  readonly #normalizes: boolean;

  /** With `normalize`, it gives cosines. */
  constructor(axes: Axes, options: LayerOptions & { normalize?: boolean } = {}) {
    super(options, ["normalize"]);
    this.#axes = checkAxes(this.attempt, "axes", Array.isArray(axes) ? axes : [axes, axes]);
    if (this.#axes.length !== 2) throw cannot(this.attempt, `it takes one axis or two, not ${show(axes)}`);
    this.#normalizes = checkFlag(this.attempt, "normalize", options.normalize ?? false);
  }

  protected override get arity(): number {
    return 2;
  }

  protected merge(inputs: Tensor[]): Tensor {
    const terms = inputs.map((x, at) => {
      const [axis] = axesIn(x, [this.#axes[at]!]) as [number];
      if (axis === 0) refuseInput(x, "and a dot product cannot be along the batch");
      // "z" is the batch, and "Z" what is summed.
      const labels = [..."z".concat(at ? "ABCDEFGHIJ" : "abcdefghij").slice(0, rankOf(x))].with(axis, "Z");
      return { labels: labels.join(""), x: this.#normalizes ? unitLength(x, [axis]) : x };
    });
    const [a, b] = terms.map(({ labels }) => labels);
    const free = `${a}${b}`.replace(/z/gi, "");
    const product = einsum(`${a},${b}->z${free}`, ...terms.map(({ x }) => x as Tensor<"float32">));
    return free ? product : product.expandDims(1);
  }

  protected override outputMask(): undefined {
    return undefined;
  }
}
