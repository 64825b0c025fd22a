/** Guards for convolutions and pools. With oneDNN on, their kernels check very little. */
import { showShape } from "../../../meta/show.ts";
import { isEager } from "../../tensor/tensor.ts";
import type { Call } from "../plan.ts";
import { atLeast, differ, type Guard, inputsNamed, refuse, refuseShape, valuesOf } from "./rules.ts";

const rankOf = ({ def }: Call) => (def.name.includes("3D") ? 5 : 4);

/** A call's attrs never change, so they are checked once. */
const goodCalls = new WeakSet<Call>();

export const windowAttrs: Guard = (call, inputs) => {
  if (goodCalls.has(call)) return;
  const rank = rankOf(call);
  for (const name of ["ksize", "strides", "dilations"]) {
    const list = call.attrs[name] as number[] | undefined;
    if (!list) continue;
    if (list.length !== rank)
      refuse(call, `${name} has ${list.length} values, and must have ${rank}, one for each axis`);
    atLeast(name, 1)(call, inputs);
  }
  const { padding, explicit_paddings } = call.attrs;
  if (padding !== "EXPLICIT" && (explicit_paddings as number[] | undefined)?.length)
    refuse(call, `explicit_paddings is given, so padding must be "EXPLICIT", not "${padding}"`);
  goodCalls.add(call);
};

/** Each of these inputs is a vector with a value for each axis. */
export function perAxis(names: readonly string[], least: number): Guard {
  return (call, inputs) => {
    for (const name of names) {
      const [vector] = inputsNamed(call, inputs, name);
      if (!vector || vector.rank === null) continue;
      // This op alone also takes just the height and the width.
      const isSpatial = call.def.name === "Conv2DBackpropInput" && vector.size === 2;
      if (vector.rank !== 1 || (differ(vector.size, rankOf(call)) && !isSpatial))
        refuseShape(call, name, vector.shape, `${rankOf(call)} elements in a vector`);
      atLeast(name, least)(call, inputs);
    }
  };
}

export const filterMatchesInput: Guard = (call, [input, filter]) => {
  if (input!.rank === null || filter!.rank === null) return;
  const rank = input!.rank - (call.attrs.batch_dims as number) + 1;
  if (filter!.rank !== rank) refuseShape(call, "filter", filter!.shape, `rank ${rank}`);
};

/** The first input holds the shape of what was pooled, and the second is the gradient of the result. */
export const gradFitsPool: Guard = (call, [original, grad]) => {
  const sizes = valuesOf(original!);
  if (!isEager(original!) || grad!.rank === null) return;
  const [gradName, rank] = [call.def.inputs[1]!.name, rankOf(call)];
  if (grad!.rank !== rank) refuseShape(call, gradName, grad!.shape, `rank ${rank}`);
  for (const axis of [0, String(call.attrs.data_format).startsWith("NC") ? 1 : rank - 1]) {
    if (grad!.size !== 0 && differ(grad!.shape[axis]!, Number(sizes[axis])))
      refuseShape(call, gradName, grad!.shape, `size ${sizes[axis]} on axis ${axis}`);
  }
  const window = call.attrs.padding === "VALID" ? (call.attrs.ksize as number[]) : [];
  if (grad!.size > 0 && window.some((size, axis) => size > sizes[axis]!))
    refuse(call, `ksize ${showShape(window)} does not fit in the input, so there is no gradient to spread`);
};

export const argmaxInRange: Guard = (call, [input, , argmax]) => {
  if (input!.rank !== 4 || input!.size <= 0) return;
  const count = call.attrs.include_batch_in_index ? input!.size : input!.size / input!.shape[0]!;
  for (const index of valuesOf(argmax!)) {
    if (index < 0 || index >= count)
      refuse(call, `argmax has the value ${index}, and must be from 0 to ${count - 1}`);
  }
};
