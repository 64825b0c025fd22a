/** Gradients from TensorFlow's C++ rules, which work on any graph, however it was made. */
import { invalid } from "../../ffi/error.ts";
import { cString, Slots } from "../../ffi/memory.ts";
import { checked } from "../../ffi/status.ts";
import { edits } from "../../ffi/symbols/graph_edit.ts";
import { showShape } from "../../meta/show.ts";
import { checkOptions } from "../base/options.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { checkNodeName } from "./builder.ts";
import { type Endpoint, endpointArray, outputOf } from "./endpoints.ts";
import type { GraphState } from "./graph_state.ts";
import { inputEndpoints, nodeOf } from "./internals.ts";
import type { NodeLike } from "./scopes.ts";

/** Options of `graph.gradients`. */
export interface GraphGradientOptions {
  /** The gradient that flows into each of `ys`: ones by default. */
  readonly upstream?: NodeLike | readonly NodeLike[];
  /** The name scope of the new nodes, which must not be in use. By default a new "gradients". */
  readonly prefix?: string;
}

/** About how many nodes a rule adds. */
const NODES_PER_RULE = 4;

export function addGradients(
  state: GraphState,
  wanted: Record<"ys" | "xs", NodeLike | readonly NodeLike[]>,
  options: GraphGradientOptions = {},
): (Tensor | null)[] {
  const attempt = "add gradients";
  checkOptions(attempt, options, ["upstream", "prefix"]);
  const resolve = (given: NodeLike | readonly NodeLike[]) =>
    [given].flat().map((one) => outputOf(state.graph, one));
  const [ys, xs] = [resolve(wanted.ys), resolve(wanted.xs)];
  const upstream = options.upstream === undefined ? undefined : resolve(options.upstream);
  if (upstream) checkUpstream(ys, upstream);
  const prefix = options.prefix === undefined ? null : cString(checkNodeName(options.prefix, attempt));

  // C refuses a source that is not connected, and forgets one that is given twice.
  const connected = new Set(ys);
  const nodes = new Set(ys.map((y) => y.operation));
  for (const node of nodes) {
    if (node.type === "StopGradient") continue;
    for (const input of inputEndpoints(node)) {
      connected.add(input);
      nodes.add(input.operation);
    }
  }
  const sources = [...new Set(xs)].filter((x) => connected.has(x));
  if (sources.length === 0) return xs.map(() => null);

  const results = new Slots(2 * sources.length);
  checked(attempt, (status) =>
    // biome-ignore format: one group of parameters to a line
    edits.TF_AddGradientsWithPrefix(
      state.pointer, prefix,
      endpointArray(ys).bytes, ys.length,
      endpointArray(sources).bytes, sources.length,
      upstream ? endpointArray(upstream).bytes : null, status, results.bytes,
    ),
  );
  state.grow(0, NODES_PER_RULE * nodes.size);
  const gradients = new Map<Endpoint, Endpoint | undefined>();
  sources.forEach((x, i) => {
    const node = results.pointer(2 * i);
    if (node) gradients.set(x, nodeOf(state.operationAt(node)).endpoints[results.int(2 * i + 1)]);
  });
  return xs.map((x) => gradients.get(x)?.tensor() ?? null);
}

function checkUpstream(ys: readonly Endpoint[], upstream: readonly Endpoint[]): void {
  if (upstream.length !== ys.length) {
    throw invalid(`Cannot add gradients: upstream has ${upstream.length} tensors, and ys has ${ys.length}`);
  }
  upstream.forEach((given, i) => {
    const y = ys[i]!;
    const [a, b] = [given.shape(), y.shape()];
    const fits =
      !a || !b || (a.length === b.length && a.every((size, j) => size < 0 || b[j]! < 0 || size === b[j]));
    if (fits && given.dtype === y.dtype) return;
    throw invalid(
      `Cannot add gradients: upstream ${given.name} is ${given.dtype} ${showShape(a)}, and ${y.name} is ${y.dtype} ${showShape(b)}`,
    );
  });
}
