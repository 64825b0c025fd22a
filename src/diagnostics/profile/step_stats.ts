/** Asks a session for its step stats, and reads them as events. */

import { decodeAttr } from "../../../meta/attr_value.ts";
import type { Attrs, PartialShape } from "../../../meta/op_def.ts";
import { encode, enumValues } from "../../../meta/protos/mod.ts";
import type { NodeDef, NodeExecStats, RunMetadata } from "../../../meta/protos/types.ts";
import { shapeFromProto } from "../../graphdef/shapes.ts";
import { isControl, parseTensorName } from "../../graphdef/tensor_names.ts";
import { flopsOf } from "../analysis/flops.ts";
import type { ProfileEvent } from "./recording.ts";

interface Node {
  readonly op: string;
  readonly inputs: readonly string[];
  readonly attrs: Attrs;
}

/** What a session adds to a graph in order to run it. */
const PLUMBING = /^(_Arg|_Retval|_DeviceArg|_DeviceRetval|NoOp)$/;

/** A call op, or a function by its own name, which has an underscore. */
const CALL = /PartitionedCall$|^_*[^_]+_/;

/** Reads the traces of one step. It learns the optimized graph from the first, as that holds every constant. */
export class StepReader {
  #nodes: Map<string, Node> | undefined;

  /** Serialized RunOptions: those given, then `trace_level` and `output_partition_graphs`, which prevail. */
  runOptions(given: Uint8Array = new Uint8Array()): Uint8Array {
    const { FULL_TRACE } = enumValues("RunOptions.TraceLevel");
    const own = encode("RunOptions", { trace_level: FULL_TRACE, output_partition_graphs: !this.#nodes });
    return Uint8Array.from([...given, ...own]);
  }

  read(metadata: RunMetadata, source: string): { events: ProfileEvent[]; peakBytes: number } {
    this.#nodes ??= new Map(
      metadata.partition_graphs.flatMap(({ node }) => node).map((node) => [node.name, summarize(node)]),
    );
    const all = (metadata.step_stats?.dev_stats ?? []).flatMap(({ node_stats }) => node_stats);
    all.sort((a, b) => Number(a.all_start_nanos - b.all_start_nanos));
    const origin = clockOrigin();
    // In order of time, so that in a loop each node sees the shapes of its own step.
    const shapes = new Map<string, PartialShape[]>();
    const events: ProfileEvent[] = [];
    const calls = callsWithTimedNodes(all, this.#nodes);
    for (const stats of all) {
      const labelled = fromLabel(stats.timeline_label);
      const known = this.#nodes.get(stats.node_name);
      const { op, inputs, attrs } = known?.op === labelled.op ? known : labelled;
      const outputs = outputShapes(stats);
      shapes.set(stats.node_name, outputs);
      if (PLUMBING.test(op) || op === "" || calls.has(stats)) continue;
      const inputShapes = inputs
        .map(parseTensorName)
        .map(({ node, index }) => shapes.get(node)?.[index] ?? null);
      events.push({
        op,
        node: stats.node_name,
        source,
        startMs: Number((stats.all_start_nanos + stats.op_start_rel_nanos) / 1000n) / 1000 - origin,
        ms: Number(stats.op_end_rel_nanos - stats.op_start_rel_nanos) / 1e6,
        bytes: stats.memory.reduce((sum, { total_bytes }) => sum + Number(total_bytes), 0),
        flops: flopsOf(op, attrs, inputShapes, outputs) ?? 0,
      });
    }
    return { events, peakBytes: peakOf(all) };
  }
}

/** The calls that were not inlined, and whose time would be counted again in their nodes. */
function callsWithTimedNodes(all: readonly NodeExecStats[], nodes: Map<string, Node>): Set<NodeExecStats> {
  const found = new Set<NodeExecStats>();
  let open: NodeExecStats[] = [];
  for (const stats of all) {
    const { op } = fromLabel(stats.timeline_label);
    if (nodes.get(stats.node_name)?.op !== op) {
      for (const call of open)
        if (stats.all_start_nanos < call.all_start_nanos + call.all_end_rel_nanos) found.add(call);
      open = [];
    }
    if (CALL.test(op)) open.push(stats);
  }
  return found;
}

function summarize({ op, input, attr }: NodeDef): Node {
  const entries = Object.entries(op === "Const" ? {} : attr).flatMap(([name, proto]) => {
    const value = decodeAttr(encode("AttrValue", proto));
    return value === undefined ? [] : [[name, value] as const];
  });
  return { op, inputs: input.filter(isData), attrs: Object.fromEntries(entries) };
}

/** A node of a function that was not inlined is known only by its label: "name = Op(a, b:1)". */
function fromLabel(label: string): Node {
  const [, op = "", inputs = ""] = / = (\w+)\((.*)\)$/.exec(label) ?? [];
  return { op, inputs: inputs.split(", ").filter(isData), attrs: {} };
}

function isData(input: string): boolean {
  return input !== "" && !isControl(input);
}

function outputShapes({ output }: NodeExecStats): PartialShape[] {
  const shapes: PartialShape[] = [];
  for (const { slot, tensor_description } of output)
    shapes[slot] = shapeFromProto(tensor_description?.shape) ?? [];
  return Array.from(shapes, (shape) => shape ?? null);
}

/** A release is recorded as an allocation of a negative size. */
function peakOf(all: readonly NodeExecStats[]): number {
  const records = all.flatMap(({ memory }) => memory).flatMap((used) => used.allocation_records);
  records.sort((a, b) => Number(a.alloc_micros - b.alloc_micros));
  let [inUse, peak] = [0, 0];
  for (const { alloc_bytes } of records) {
    inUse += Number(alloc_bytes);
    peak = Math.max(peak, inUse);
  }
  return peak;
}

/** The time of day at which `performance.now` was 0. `timeOrigin` is finer than `Date.now`, but drifts. */
function clockOrigin(): number {
  const coarse = Date.now() - performance.now();
  return Math.abs(performance.timeOrigin - coarse) < 2 ? performance.timeOrigin : coarse;
}
