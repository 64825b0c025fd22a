import { cannot } from "../../../ffi/error.ts";
import type { DType } from "../../../meta/dtypes.ts";
import { show, showShape } from "../../../meta/show.ts";
import { dimsOf, times } from "../../graph/sizes.ts";
import { axesOf } from "../../library/operands.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { asTensor } from "../../tensor/convert.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { BaseLayer } from "../base/base_layer.ts";
import { INPUT_DTYPE } from "../base/observe.ts";
import type { Floats, Layer, LayerInputs, LayerOptions, Masked } from "../base/types.ts";

/**
 * Gives a layer each step of [batch, time, ...] as an example of its own, as a Conv2D the frames of a video.
 *
 * @example
 * ```ts
 * using frames = new tf.nn.TimeDistributed(new tf.nn.Flatten());
 * frames.forward(tf.ones([2, 5, 4, 4])).shape; // [2, 5, 16]
 * ```
 */
export class TimeDistributed<Inner extends Layer = Layer> extends BaseLayer {
  readonly layer: Inner;

  constructor(layer: Inner, options: LayerOptions = {}) {
    super(options);
    if (typeof layer?.forward !== "function")
      throw cannot(this.attempt, `it takes a layer, not ${show(layer)}`);
    this.layer = layer;
    if (options.trainable === false) this.trainable = false;
  }

  override forwardMasked(x: Input, options: LayerInputs = {}): Masked<Floats> & Disposable {
    return this.invoke(x, options, (x, options) => this.#over(x, options)) as never;
  }

  protected override get inputDtype(): DType {
    return this.layer instanceof BaseLayer ? this.layer[INPUT_DTYPE] : "float32";
  }

  protected override accept(x: Input): Tensor {
    const input = asTensor(x, "run TimeDistributed", this.inputDtype);
    if ((input.rank ?? 0) >= 2) return input;
    throw cannot(
      "run TimeDistributed",
      `its input has shape ${showShape(partialShapeOf(input))}, and must be [batch, time, ...]`,
    );
  }

  protected call(x: Tensor, options: LayerInputs): Tensor {
    return this.#over(x, options).output;
  }

  #over(x: Tensor, { training, mask: given }: LayerInputs): Masked<Tensor> {
    const mask = given as Tensor | undefined;
    const leading = dimsOf(x).slice(0, 2);
    const folded = (y: Tensor): Tensor => raw.Reshape(y, [leading.reduce(times), ...dimsOf(y).slice(2)]);
    const unfolded = (y: Tensor): Tensor => raw.Reshape(y, [...leading, ...dimsOf(y).slice(1)]);
    // Only a mask with more axes says anything of what is inside a step.
    const innerAxes = axesOf(mask?.rank ?? 0).slice(2);
    const within = innerAxes.length > 0 ? folded(mask!) : undefined;
    const { layer } = this;
    const inner: Masked<Tensor> =
      layer instanceof BaseLayer
        ? layer.forwardMasked(folded(x), { training, mask: within })
        : { output: layer.forward(folded(x), { training }), mask: undefined };
    const steps = within ? mask!.any(innerAxes) : mask && raw.Identity(mask);
    return { output: unfolded(inner.output), mask: inner.mask ? unfolded(inner.mask) : steps };
  }
}
