/** Measures a model against its optimized form. */
import { Buffer } from "node:buffer";
import type { Tensor } from "../../tensor/tensor.ts";

const MOST_RUNS = 50;
const BUDGET_MS = 300;

/** The median time of a run. The first run is left out, as it prepares the graph. */
export function latencyMs(run: () => Disposable): number {
  run()[Symbol.dispose]();
  const times: number[] = [];
  const end = performance.now() + BUDGET_MS;
  while (times.length < 3 || (times.length < MOST_RUNS && performance.now() < end)) {
    const start = performance.now();
    run()[Symbol.dispose]();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[times.length >> 1]!;
}

/** The largest absolute difference. It is infinite where shapes or strings differ, or only one side is NaN. */
export function largestChange(before: Tensor, after: Tensor): number {
  if (`${before.shape}` !== `${after.shape}`) return Infinity;
  if (before.dtype === "string") {
    const others = after.byteStrings();
    return before.byteStrings().every((bytes, i) => Buffer.compare(bytes, others[i]!) === 0) ? 0 : Infinity;
  }
  const [a, b] = [before.data(), after.data()] as [ArrayLike<number>, ArrayLike<number>];
  let largest = 0;
  for (let i = 0; i < a.length; i++) {
    if (Object.is(a[i], b[i])) continue;
    // Both may be bigints, whose difference is exact.
    const change = Math.abs(Number(a[i]! - b[i]!));
    largest = Math.max(largest, Number.isNaN(change) ? Infinity : change);
  }
  return largest;
}
