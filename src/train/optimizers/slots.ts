/** The state that an optimizer keeps for each variable. */

import type { DType } from "../../../meta/dtypes.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import { tensor } from "../../tensor/create.ts";
import { tidy } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { Variable } from "../../variable/variable.ts";
import type { Update } from "./rule.ts";

/** The slot that holds a float32 copy of a 16-bit variable. */
const MASTER = "master";

/** In 16 bits, a squared gradient underflows and a decay of 0.999 may round to 1. */
export function workingDType({ dtype }: Variable): DType {
  return dtype === "float16" || dtype === "bfloat16" ? "float32" : dtype;
}

/** An optimizer's slots for this variable, given those that it has for any. */
export function slotNamesFor(variable: Variable, names: readonly string[]): readonly string[] {
  return workingDType(variable) === variable.dtype ? names : [...names, MASTER];
}

export function initialSlot(variable: Variable, fill: number): Tensor {
  return tidy(() => raw.Fill(raw.VariableShape(variable), tensor(fill, { dtype: workingDType(variable) })));
}

export function newSlots(variable: Variable, fills: Readonly<Record<string, number>>): Map<string, Variable> {
  const create = (name: string) =>
    new Variable(() => initialSlot(variable, fills[name] ?? 0), {
      name: `${variable.name}/${name}`,
      trainable: false,
    });
  return eagerly(
    () => new Map(slotNamesFor(variable, Object.keys(fills)).map((name) => [name, create(name)])),
  );
}

export function readRows(variable: Variable, rows: Tensor | undefined): Tensor {
  return rows ? variable.sparseRead(rows) : variable.read();
}

function writeRows(variable: Variable, rows: Tensor | undefined, value: Tensor): void {
  if (rows) raw.ResourceScatterUpdate(variable, rows, value);
  else raw.AssignVariableOp(variable, value);
}

/** Runs `update` on the variable or, for one of 16 bits, on its copy, where small changes add up. */
export function updateInFullPrecision(
  change: Omit<Update, "weights">,
  update: (update: Update) => void,
): void {
  const { variable, slots, rows } = change;
  const master = slots[MASTER];
  if (master) {
    // Where the copy no longer rounds to the variable, someone has assigned to the variable.
    const [coarse, fine] = [readRows(variable, rows), readRows(master, rows)];
    const isCurrent = raw.Equal(castTo(fine, coarse.dtype), coarse);
    writeRows(master, rows, raw.SelectV2(isCurrent, fine, castTo(coarse, fine.dtype)));
  }
  update({ ...change, weights: master ?? variable });
  if (master) writeRows(variable, rows, castTo(readRows(master, rows), variable.dtype));
}

/** Moves some rows of a running mean towards `value`, and gives them. */
export function averageIn(
  slot: Variable,
  { rows, value, decay }: Record<"rows" | "value" | "decay", Tensor>,
): Tensor {
  const before = slot.sparseRead(rows);
  const after = raw.AddV2(before, raw.Mul(raw.Sub(value, before), raw.Sub(1, decay)));
  raw.ResourceScatterUpdate(slot, rows, after);
  return after;
}
