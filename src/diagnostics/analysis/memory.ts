/** Peak memory, from when each tensor is made and last read. */
import type { AnalyzedNode } from "./report.ts";

/** Ops whose result shares the buffer of their first input. */
export const ALIAS: RegExp =
  /^(Identity|Reshape|Squeeze|ExpandDims|Bitcast|StopGradient|PreventGradient|EnsureShape|ReadVariableOp|PlaceholderWithDefault|(Ref)?(Switch|Enter|Exit|NextIteration))$/;
export const WEIGHT: RegExp = /^(Const|Variable|VariableV2|VarHandleOp)$/;

/** The caller holds the inputs and the `results` throughout. A tensor of unknown size counts as empty. */
export function peakMemory(
  nodes: readonly AnalyzedNode[],
  results: readonly string[],
): { weightBytes: number; peakBytes: number; peakNode: string | null } {
  const buffers = new Map<string, { bytes: number; from: number; to: number }>();
  let weightBytes = 0;
  for (const [step, { name, op, inputs, outputs }] of nodes.entries()) {
    for (const input of inputs) {
      const buffer = buffers.get(input);
      if (buffer) buffer.to = Math.max(buffer.to, step);
    }
    for (const [i, { bytes }] of outputs.entries()) {
      if (WEIGHT.test(op)) weightBytes += bytes ?? 0;
      const own = { bytes: bytes ?? 0, from: step, to: op === "Placeholder" ? nodes.length : step };
      const buffer = ALIAS.test(op) ? buffers.get(inputs[0]!) : own;
      if (buffer && !WEIGHT.test(op)) buffers.set(`${name}:${i}`, buffer);
    }
  }
  for (const result of results) if (buffers.has(result)) buffers.get(result)!.to = nodes.length;

  const changes = new Float64Array(nodes.length + 2);
  for (const { bytes, from, to } of new Set(buffers.values())) {
    changes[from]! += bytes;
    changes[to + 1]! -= bytes;
  }
  let [live, peak] = [0, 0];
  let peakNode: string | null = null;
  for (const [step, { name }] of nodes.entries()) {
    live += changes[step]!;
    if (live > peak) [peak, peakNode] = [live, name];
  }
  return { weightBytes, peakBytes: weightBytes + peak, peakNode };
}
