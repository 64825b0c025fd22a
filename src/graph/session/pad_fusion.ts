/**
 * oneDNN's graph pass aborts the process where a `Pad` feeds a convolution and an addition that Grappler has
 * fused. Models and traces use `PadV2` instead, but a session's graph keeps the nodes that it was given.
 */
import { encode } from "../../../meta/protos/mod.ts";
import type { Graph } from "../graph.ts";
import type { Operation } from "../operation.ts";

const ADDITION = /^Add(V2|N)?$/;
const CONVOLUTION = /^Conv[23]D$/;
/** What Grappler removes, or fuses into a convolution ahead of the addition. */
const ON_THE_WAY = /^(Identity|StopGradient|Cast|BiasAdd|FusedBatchNorm.*|Conv[23]D)$/;
const OFF = 2;

/** A ConfigProto that turns Grappler's fusion off, if this graph needs that. */
export function configAgainstPadFusion(graph: Graph): Uint8Array | undefined {
  const operations = graph.operations();
  if (!operations.some(({ type }) => CONVOLUTION.test(type))) return undefined;
  const reached = new Set<Operation>(operations.filter(({ type }) => type === "Pad"));
  for (const operation of reached) {
    for (const { operation: consumer } of operation.consumers()) {
      if (ADDITION.test(consumer.type))
        return encode("ConfigProto", { graph_options: { rewrite_options: { remapping: OFF } } });
      if (ON_THE_WAY.test(consumer.type)) reached.add(consumer);
    }
  }
  return undefined;
}
