/** `x.dim(axis)` is a number in eager code. Where it is a tensor, it too takes the dtype of those beside it. */
import type { DType } from "../../meta/dtypes.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Plan } from "./plan.ts";

const sizes = new WeakSet<Tensor>();

export function markAsSize<T extends Tensor>(size: T): T {
  sizes.add(size);
  return size;
}

/** The inputs with each size cast to the dtype that its op needs of it, if any has to be. */
export function adaptSizes(
  { def, typeAttrs }: Plan,
  inputs: readonly Tensor[],
  counts: readonly number[] | undefined,
  cast: (size: Tensor, dtype: DType) => Tensor,
): Tensor[] | undefined {
  if (!inputs.some((input) => sizes.has(input))) return undefined;
  const args = def.inputs.flatMap((_, arg) => new Array<number>(counts?.[arg] ?? 1).fill(arg));
  const dtypeFor = (arg: number): DType | undefined => {
    const attr = typeAttrs[arg];
    if (attr?.type !== "type") return def.inputs[arg]!.dtype;
    const peer = inputs.find((input, at) => typeAttrs[args[at]!] === attr && !sizes.has(input));
    if (peer || !attr.allowed || attr.allowed.includes("int32")) return peer?.dtype;
    return attr.allowed.includes("float32") ? "float32" : undefined;
  };
  const adapted = inputs.map((input, at) => {
    const dtype = sizes.has(input) ? dtypeFor(args[at]!) : undefined;
    return dtype === undefined || dtype === input.dtype ? input : cast(input, dtype);
  });
  return adapted.some((input, at) => input !== inputs[at]) ? adapted : undefined;
}
