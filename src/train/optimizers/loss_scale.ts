/** Loss scaling, which keeps small gradients from underflowing in float16. */
import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkInteger } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { cond } from "../../function/cond.ts";
import { widened } from "../../library/nn/precision.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { isRecord } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { HasVariables } from "../../variable/stateful.ts";
import { Variable } from "../../variable/variable.ts";
import { Settings } from "./settings.ts";

/** A fixed factor, or one that is halved when a gradient overflows, and doubled after a run of steps with none. */
export type LossScaleOption =
  | number
  | "dynamic"
  | {
      /** 32768 by default. */
      initialScale?: number;
      /** The steps in a row with finite gradients after which it doubles. 2000 by default. */
      dynamicGrowthSteps?: number;
    };

/** Call its methods inside a `tidy`. */
export class LossScale implements HasVariables {
  readonly factor: Variable<"float32">;
  readonly #finiteSteps: Variable<"int64">;
  /** Not set for a fixed factor. */
  readonly #growthSteps: number | undefined;

  constructor(attempt: string, given: LossScaleOption) {
    if (typeof given !== "number" && given !== "dynamic" && !isRecord(given))
      throw cannot(attempt, `lossScale must be "dynamic", a number or an object, not ${show(given)}`);
    const options = typeof given === "object" ? given : {};
    const settings = new Settings(attempt, options, ["initialScale", "dynamicGrowthSteps"]);
    const isFixed = typeof given === "number";
    const initial = isFixed
      ? checkNumber(attempt, "lossScale", given, "above 0")
      : settings.number("initialScale", "above 0", 2 ** 15);
    const steps = checkInteger(attempt, "dynamicGrowthSteps", options.dynamicGrowthSteps ?? 2000, [1]);
    this.#growthSteps = isFixed ? undefined : steps;
    this.factor = new Variable<"float32">(initial, { name: "loss_scale", trainable: false });
    this.#finiteSteps = new Variable<"int64">(0n, { name: "finite_steps" });
  }

  /** The names are stored in checkpoints. */
  namedVariables(): Map<string, Variable> {
    return new Map([this.factor, this.#finiteSteps].map((variable) => [variable.name, variable]));
  }

  scale(loss: Tensor): Tensor {
    const wide = widened(loss);
    return raw.Mul(wide, castTo(this.factor.read(), wide.dtype));
  }

  /** Has `update` take the gradients without the factor, unless one of them has overflowed. */
  step(scaled: readonly Tensor[], update: (grads: Tensor[]) => void): void {
    const factor = this.factor.read();
    const grads = scaled.map((grad) => raw.RealDiv(grad, castTo(factor, grad.dtype)));
    const areFinite = raw.Pack(grads.map((grad) => raw.IsFinite(grad).all())).all() as Tensor<"bool">;
    cond(
      areFinite,
      () => update(grads),
      () => {},
    );
    if (this.#growthSteps === undefined) return;
    const count = raw.SelectV2(areFinite, this.#finiteSteps.add(1n), 0n);
    const grows = count.greaterEqual(BigInt(this.#growthSteps));
    const next = raw.SelectV2(grows, factor.mul(2), raw.SelectV2(areFinite, factor, factor.div(2)));
    // From 0 or infinity it would never come back.
    this.factor.assign(next.clip(2 ** -100, 2 ** 100) as Tensor<"float32">);
    this.#finiteSteps.assign(raw.SelectV2(grows, 0n, count) as Tensor<"int64">);
  }
}
