/** How the inputs and outputs of a signature map to its flat lists of tensors. */
import { UniqueNames } from "../../graphdef/unique_names.ts";
import { type CompositeSpec, partTypesOf } from "../../tensor/composite.ts";

/** An input or output of a traced signature. A composite stands for as many of its tensors as it has parts. */
export interface Slot {
  readonly name: string;
  readonly composite?: CompositeSpec;
}

/** Each slot, with its share of a list that has an item for each tensor. */
export function bySlot<T>(slots: readonly Slot[], flat: readonly T[]): [Slot, T[]][] {
  const rest = [...flat];
  return slots.map((slot) => [slot, rest.splice(0, slot.composite ? partTypesOf(slot.composite).length : 1)]);
}

/** What Python calls each tensor: the parts of `x` are `x`, `x_1` and `x_2`. */
export function flatNames(slots: readonly Slot[]): string[] {
  const names = new UniqueNames(slots.map(({ name }) => name));
  return slots.flatMap(({ name, composite }) =>
    composite ? partTypesOf(composite).map((_, i) => (i === 0 ? name : names.claim(name))) : name,
  );
}
