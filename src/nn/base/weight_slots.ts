/** The declared weights of a module and of all the layers in it. */
import { cannot } from "../../../ffi/error.ts";
import { show, showShape } from "../../../meta/show.ts";
import { checkFlag, refuseStray } from "../../base/options.ts";
import { asTensor, compatibleShapes } from "../../tensor/convert.ts";
import { tidy } from "../../tensor/scope.ts";
import { Module, modulesIn } from "../module.ts";
import { frozenLayers, setFrozen } from "./freezing.ts";
import { declaredWeights, type WeightSlot } from "./weight_slot.ts";

/** By their paths, in Keras's order: in each layer, those that train come first. */
export function namedSlots(module: Module): [path: string, slot: WeightSlot][] {
  return modulesIn(module).flatMap(([path, layer]) =>
    (declaredWeights.get(layer) ?? [])
      .toSorted((a, b) => Number(b.trainable) - Number(a.trainable))
      .map((slot): [string, WeightSlot] => [path ? `${path}/${slot.name}` : slot.name, slot]),
  );
}

export function weightSlotsOf(module: Module): WeightSlot[] {
  return namedSlots(module).map(([, slot]) => slot);
}

/** Changes nothing unless all of the values fit. */
export function setWeights(module: Module, values: readonly unknown[]): void {
  const attempt = `set the weights of ${module.constructor.name}`;
  const slots = namedSlots(module);
  if (!Array.isArray(values) || values.length !== slots.length) {
    const found = Array.isArray(values) ? values.length : show(values);
    throw cannot(
      attempt,
      `it has ${slots.length}, ${show(slots.map(([path]) => path))}, and was given ${found}`,
    );
  }
  tidy(() => {
    const tensors = slots.map(([path, { dtype, shape }], at) => {
      const value = asTensor(values[at], attempt, dtype);
      if (compatibleShapes(shape, value.shape) && value.dtype !== "string") return value;
      throw cannot(
        attempt,
        `its ${path} is ${dtype} ${showShape(shape)}, and the value is ${value.dtype} ${showShape(value.shape)}`,
      );
    });
    for (const [at, [, slot]] of slots.entries()) slot.fill(attempt, () => tensors[at]);
  });
}

/** With `false` it freezes the layers and Variables of any module, and with `true` it lets them train again. */
export function setTrainable(module: Module, trainable: boolean, ...stray: never[]): void {
  const attempt = "freeze or thaw a module";
  refuseStray(attempt, [module, trainable], stray);
  if (!(module instanceof Module)) throw cannot(attempt, `it must be a tf.nn.Module, not ${show(module)}`);
  checkFlag(attempt, "trainable", trainable);
  for (const [, layer] of modulesIn(module)) frozenLayers[trainable ? "delete" : "add"](layer);
  for (const variable of module.variables) setFrozen(variable, !trainable);
}
