/** Layers that make one tensor of several. */
import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkAxis, rankOf } from "../base/axes.ts";
import { BaseLayer } from "../base/base_layer.ts";
import { asMask } from "../base/inputs.ts";
import type { Floats, LayerInputs, LayerOptions } from "../base/types.ts";

type MergeInputs = LayerInputs<readonly (Input | null | undefined)[]>;
type Masks = readonly (Tensor | undefined)[];

export abstract class Merge extends BaseLayer<readonly Input[], Floats, MergeInputs> {
  /** How many inputs it takes, if that is fixed. */
  protected get arity(): number | undefined {
    return undefined;
  }

  protected abstract merge(inputs: Tensor[], masks: Masks): Tensor;

  protected override accept(inputs: readonly Input[], options: MergeInputs): Tensor[] {
    const { arity } = this;
    if (!Array.isArray(inputs) || inputs.length === 0 || inputs.length !== (arity ?? inputs.length))
      throw cannot("merge", `it takes an array of ${arity ?? "one or more"} inputs, not ${show(inputs)}`);
    if (options.mask && options.mask.length !== inputs.length)
      throw cannot("merge", `it has ${inputs.length} inputs and ${options.mask.length} masks`);
    return inputs.map((x) => this.elements(x));
  }

  protected override acceptMask(masks: unknown): Tensor {
    if (!Array.isArray(masks))
      throw cannot("merge", "its mask must be an array, with a mask or null for each input");
    return masks.map((mask) => (mask == null ? undefined : asMask(this.constructor.name, mask))) as never;
  }

  protected call(inputs: Tensor[], { mask }: MergeInputs): Tensor {
    return this.merge(inputs, (mask ?? []) as Masks);
  }

  /** A step counts where it does in any input. */
  protected override outputMask(_inputs: readonly Input[], given: Tensor | undefined): Tensor | undefined {
    const masks = given as Masks | undefined;
    return masks?.every(Boolean) ? (masks as Tensor[]).reduce((a, b) => raw.LogicalOr(a, b)) : undefined;
  }
}

/** Inputs of a lower rank gain axes after the batch. */
function aligned(inputs: Tensor[]): Tensor[] {
  const rank = Math.max(...inputs.map((x) => x.rank ?? 0));
  const raise = (x: Tensor): Tensor => (x.rank && x.rank < rank ? raise(x.expandDims(1)) : x);
  return inputs.map(raise);
}

/** Masked steps take the value that changes nothing. */
function filled(inputs: Tensor[], masks: Masks, neutral: number): Tensor[] {
  return aligned(inputs).map((x, at) => (masks[at] ? raw.SelectV2(masks[at].expandDims(-1), x, neutral) : x));
}

const sum = (inputs: Tensor[]): Tensor => inputs.reduce((a, b) => a.add(b));

/** The sum of an array of inputs. */
export class Add extends Merge {
  protected merge(inputs: Tensor[]): Tensor {
    return sum(aligned(inputs));
  }
}

/** The first of two inputs less the second. */
export class Subtract extends Merge {
  protected override get arity(): number {
    return 2;
  }

  protected merge(inputs: Tensor[]): Tensor {
    return raw.Sub(...aligned(inputs));
  }
}

/** The mean of an array of inputs. */
export class Average extends Merge {
  protected merge(inputs: Tensor[]): Tensor {
    return sum(aligned(inputs)).div(inputs.length);
  }
}

/** The product of an array of inputs. Masked steps are left out, and where all are, it is 0. */
export class Multiply extends Merge {
  protected merge(inputs: Tensor[], masks: Masks): Tensor {
    const product = filled(inputs, masks, 1).reduce((a, b) => a.mul(b));
    return masks.length > 0 ? filled([product], [this.outputMask(inputs, masks as never)], 0)[0]! : product;
  }
}

/** Where one side is masked, it takes the other's value. */
function extreme(op: "Maximum" | "Minimum", inputs: Tensor[], masks: Masks): Tensor {
  const steps = masks.map((mask) => mask?.expandDims(-1));
  let [seen] = steps;
  return aligned(inputs).reduce((best, x, at) => {
    const mask = steps[at];
    const next = mask ? raw.SelectV2(mask, x, best) : x;
    const last = seen ? raw.SelectV2(seen, best, next) : best;
    seen = seen && mask && raw.LogicalOr(seen, mask);
    return raw[op](last, next);
  });
}

/** The largest of an array of inputs, element by element. Masked steps are left out. */
export class Maximum extends Merge {
  protected merge(inputs: Tensor[], masks: Masks): Tensor {
    return extreme("Maximum", inputs, masks);
  }
}

/** The least of an array of inputs, element by element. Masked steps are left out. */
export class Minimum extends Merge {
  protected merge(inputs: Tensor[], masks: Masks): Tensor {
    return extreme("Minimum", inputs, masks);
  }
}

/** Joins an array of inputs along an axis, by default the last. */
export class Concatenate extends Merge {
  readonly #axis: number;

  constructor(options: LayerOptions & { axis?: number } = {}) {
    super(options, ["axis"]);
    this.#axis = checkAxis(this.attempt, options.axis ?? -1);
  }

  protected merge(inputs: Tensor[]): Tensor {
    return inputs.length === 1 ? inputs[0]! : raw.ConcatV2(inputs, this.#axis);
  }

  protected override outputMask(inputs: readonly Input[], given: Tensor | undefined): Tensor | undefined {
    const masks = given as Masks | undefined;
    if (!masks?.some(Boolean)) return undefined;
    const spread = this.accept(inputs, {}).map((x, at) => {
      const mask = masks[at];
      return raw.BroadcastTo(
        mask && rankOf(mask) < rankOf(x) ? mask.expandDims(-1) : (mask ?? true),
        raw.Shape(x),
      );
    });
    return raw.Any(this.merge(spread), -1);
  }
}
