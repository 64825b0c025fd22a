/** The weights that a layer waits for. */
import type { PartialShape } from "../../../../../meta/op_def.ts";
import { namedSlots } from "../../../../nn/base/weight_slots.ts";
import { raw } from "../../../../ops/raw.ts";
import type { Tensor } from "../../../../tensor/tensor.ts";
import type { Variable } from "../../../../variable/variable.ts";
import type { StoredWeight } from "../files/stored_weight.ts";
import type { Extras, Unit } from "../layers/adapter.ts";

export interface Slot {
  /** Within its layer. */
  readonly path: string;
  /** As far as it is known before the first call. */
  readonly shape: PartialShape;
  /** Whether it trains when its layer is not frozen. */
  readonly trainable: boolean;
  readonly variable: Variable | undefined;
  fill(value: Tensor, name: string): void;
}

/** A layer that holds weights itself, with the names of the models and wrappers around it, and then its own. */
export interface Leaf {
  readonly unit: Unit;
  readonly names: readonly string[];
}

/** What a file has for a leaf. */
export interface Match extends Leaf {
  readonly weights: readonly StoredWeight[];
  readonly extras?: Extras;
}

/** In Keras's order. A user's layer may make its Variables itself. */
export function slotsOf({ layer, isCustom }: Unit): Slot[] {
  if (!layer) return [];
  const declared = namedSlots(layer).map(([path, slot]): Slot => {
    const { shape, trainable, variable } = slot;
    return {
      path,
      shape,
      trainable,
      variable,
      fill: (value, name) => slot.fill("load a weight", () => value, name),
    };
  });
  if (declared.length > 0 || !isCustom) return declared;
  const own = [...layer.namedVariables()].filter(([, { dtype }]) => dtype.includes("float"));
  return own.map(([path, variable]) => {
    const { shape, trainable, dtype } = variable;
    return {
      path,
      shape,
      trainable,
      variable,
      fill: (value) => variable.assign(raw.Cast(value, { DstT: dtype })),
    };
  });
}

/** A layer that several models share is listed for each. */
export function leavesOf(units: readonly Unit[], outer: readonly string[] = []): Leaf[] {
  return units.flatMap((unit) => {
    const names = [...outer, unit.spec.name];
    const inner = unit.wrapped ? [unit.wrapped] : unit.members;
    return inner ? leavesOf(inner, names) : unit.layer ? { unit, names } : [];
  });
}

export const hasWeights = (unit: Unit): boolean =>
  leavesOf([unit]).some((leaf) => slotsOf(leaf.unit).length > 0);
