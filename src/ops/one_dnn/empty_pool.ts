/** In a graph, oneDNN aborts on the gradient of a max pool that has no elements. */
import type { Workaround } from "./workaround.ts";

/** Where the sizes do not show it, a guard asserts that there are elements. */
export const emptyPoolGradient: Workaround = (_, inputs, { isEager, shapeOf, add }) =>
  !isEager && inputs.some((input) => shapeOf(input)?.includes(0))
    ? ["Identity", [add("ZerosLike", [inputs[0]!])]]
    : undefined;
