import type { DType } from "../../../meta/dtypes.ts";
import { checkOptions } from "../../base/options.ts";
import { allowingUnknownSizes } from "../../tensor/unknown_sizes.ts";
import { BaseLayer } from "../base/base_layer.ts";
import type { LayerInputs } from "../base/types.ts";
import {
  type AnyTensor,
  type Encoding,
  type EncodingOptions,
  encodingOf,
  type OutputMode,
} from "./encoding.ts";

/** What a subclass tells `Encoder` of itself. */
export interface EncoderTraits {
  /** Its options besides those of the encoding. */
  readonly known: readonly string[];
  /** The first is the default. */
  readonly modes: readonly OutputMode[];
  /** What it reads, for `build`. */
  readonly inputDtype: DType;
  /** The options of `forward` besides those of every layer. */
  readonly inputs?: readonly string[];
}

/** A layer that turns features into ids or vectors. `Out` is the type of its output, for one that is ragged or sparse. */
export abstract class Encoder<In, Out, Options extends object = LayerInputs> extends BaseLayer<
  In,
  Out,
  Options
> {
  readonly #encoding: Encoding;
  readonly #inputDtype: DType;

  protected constructor(options: EncodingOptions, { known, modes, inputDtype, inputs }: EncoderTraits) {
    super({}, [], { inputs });
    checkOptions(this.attempt, options, [...known, "outputMode", "sparse", "dtype"]);
    this.#encoding = encodingOf(this.attempt, options, modes);
    this.#inputDtype = inputDtype;
  }

  protected get encoding(): Encoding {
    return this.#encoding;
  }

  protected override get inputDtype(): DType {
    return this.#inputDtype;
  }

  /** Computes the output from the input as it was given. */
  protected abstract encode(x: In, options: Options): AnyTensor;

  protected override accept(x: In): In {
    return x;
  }

  protected call(x: In, options: Options): AnyTensor {
    return allowingUnknownSizes(() => this.encode(x, options));
  }
}
