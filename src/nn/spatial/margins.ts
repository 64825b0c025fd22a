/** Layers that add or cut margins. */
import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkInteger } from "../../base/options.ts";
import { minus } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { refuseInput } from "../base/axes.ts";
import { GridLayer, type GridOptions } from "./grid.ts";

/** One size for all sides, or for each axis a size or [before, after]. A sequence takes [before, after] too. */
export type Margins = number | readonly (number | readonly number[])[];

abstract class MarginLayer extends GridLayer {
  readonly #margins: number[][];

  constructor(name: string, margins: Margins, options: GridOptions) {
    super(options, [name]);
    const { attempt, rank } = this;
    const isLonePair = rank === 1 && Array.isArray(margins) && margins.length === 2;
    const axes: unknown[] = isLonePair
      ? [margins]
      : Array.isArray(margins)
        ? margins
        : Array(rank).fill(margins);
    const pairs = axes.map((each) => (Array.isArray(each) ? each : [each, each]));
    if (pairs.length !== rank || pairs.some((pair) => pair.length !== 2))
      throw cannot(
        attempt,
        `${name} must be a size, or a size or a pair for each of ${rank} axes, not ${show(margins)}`,
      );
    this.#margins = pairs.map((pair) => pair.map((size) => checkInteger(attempt, name, size)));
  }

  protected get margins(): number[][] {
    return this.#margins;
  }

  protected override accept(x: Input): Tensor {
    return this.elements(x, this.layout());
  }
}

abstract class ZeroPadding extends MarginLayer {
  /** By default, `padding` is 1. */
  constructor(options: GridOptions & { padding?: Margins } = {}) {
    super("padding", options?.padding ?? 1, options);
  }

  protected transform(x: Tensor): Tensor {
    return raw.Pad(x, [[0, 0], ...this.margins, [0, 0]]);
  }
}

abstract class Cropping extends MarginLayer {
  /** By default, `cropping` is 1, and for images 0. */
  constructor(options: GridOptions & { cropping?: Margins } = {}) {
    super("cropping", options?.cropping ?? (new.target.rank === 2 ? 0 : 1), options);
  }

  protected transform(x: Tensor): Tensor {
    const sizes = this.margins.map(([before, after], at) => minus(x.dim(at + 1), before! + after!));
    if (sizes.some((size) => typeof size === "number" && size < 1))
      refuseInput(x, `and cropping ${show(this.margins)} leaves nothing of it`);
    return x.slice(
      [":", ...this.margins.map(([before, after]) => `${before}:${after ? -after : ""}`)].join(),
    );
  }
}

/** Adds zeros around [batch, steps, channels]. */
export class ZeroPadding1D extends ZeroPadding {
  protected static override readonly rank = 1;
}

/** Adds zeros around [batch, height, width, channels]. */
export class ZeroPadding2D extends ZeroPadding {}

/** Adds zeros around [batch, depth, height, width, channels]. */
export class ZeroPadding3D extends ZeroPadding {
  protected static override readonly rank = 3;
}

/** Cuts the margins off [batch, steps, channels]. */
export class Cropping1D extends Cropping {
  protected static override readonly rank = 1;
}

/** Cuts the margins off [batch, height, width, channels]. */
export class Cropping2D extends Cropping {}

/** Cuts the margins off [batch, depth, height, width, channels]. */
export class Cropping3D extends Cropping {
  protected static override readonly rank = 3;
}
