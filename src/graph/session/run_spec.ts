/** What one run feeds, fetches and targets, resolved into the arrays that C takes. */
import { invalid } from "../../../ffi/error.ts";
import { Slots } from "../../../ffi/memory.ts";
import { DTYPES } from "../../../meta/dtypes.ts";
import { show } from "../../../meta/show.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import {
  dtypeAt,
  type Endpoint,
  endpointArray,
  operationOf,
  outputOf,
  pointerOf,
  shapeAt,
} from "../endpoints.ts";
import type { Graph } from "../graph.ts";
import type { Operation } from "../operation.ts";
import type { RunTensor } from "./values.ts";

/** An output in a graph: its Tensor, or a name such as "y:0". A bare "y" is "y:0". */
export type TensorRef = string | Tensor;

/** A node to run for its effect: its Operation, its name, or one of its outputs. */
export type TargetRef = string | Operation | Tensor;

/** The parts of a run, as the caller names them. */
export interface RunRefs {
  readonly fetches: readonly TensorRef[];
  readonly feeds: readonly TensorRef[];
  readonly targets: readonly TargetRef[];
}

/** It holds pointers into the graph, which whoever runs it keeps alive. */
export class RunSpec {
  readonly feeds: readonly RunTensor[];
  /** Those that TensorFlow computes. It refuses to fetch what is fed. */
  readonly fetches: readonly RunTensor[];
  /** For each fetch that was asked for, the index of the feed that it repeats, or -1. */
  readonly echoes: readonly number[];
  readonly targetCount: number;
  readonly feedArray: Slots;
  readonly fetchArray: Slots;
  readonly targetArray: Slots;

  constructor(graph: Graph, refs: RunRefs) {
    const feeds = listOf("feeds", refs.feeds).map((ref) => outputOf(graph, ref));
    const asked = listOf("fetches", refs.fetches).map((ref) => outputOf(graph, ref));
    const fed = new Map(feeds.map((endpoint, index) => [endpoint, index]));
    const fetches = asked.filter((endpoint) => !fed.has(endpoint));
    this.echoes = asked.map((endpoint) => fed.get(endpoint) ?? -1);
    const targets = listOf("targets", refs.targets).map((ref) => pointerOf(operationOf(graph, ref)));
    this.feeds = feeds.map((endpoint) => portOf("feed", endpoint));
    this.fetches = fetches.map((endpoint) => portOf("fetch", endpoint));
    refuseRepeats("feed", this.feeds);
    this.targetCount = targets.length;
    this.feedArray = endpointArray(feeds);
    this.fetchArray = endpointArray(fetches);
    this.targetArray = Slots.of(targets);
  }

  /** Whether there is nothing to run, which TensorFlow would call an error. */
  get isEmpty(): boolean {
    return this.fetches.length + this.targetCount === 0;
  }
}

export function refuseRepeats(verb: string, ports: readonly RunTensor[]): void {
  if (ports.length < 2) return;
  const seen = new Set<string>();
  for (const { name } of ports) {
    if (seen.has(name)) throw invalid(`Cannot ${verb} ${name}: it is given twice`);
    seen.add(name);
  }
}

function listOf<T>(name: string, list: readonly T[]): readonly T[] {
  if (Array.isArray(list)) return [...list]; // With no holes, which `map` would skip.
  throw invalid(`Cannot run the session: ${name} must be an array, not ${show(list)}`);
}

function portOf(verb: "feed" | "fetch", endpoint: Endpoint): RunTensor {
  const name = `${endpoint.operation.name}:${endpoint.index}`;
  const dtype = dtypeAt(endpoint);
  if (DTYPES[dtype].kind === "opaque") {
    throw invalid(
      `Cannot ${verb} ${name}: a ${dtype} handle has no meaning outside its session. ` +
        (verb === "fetch" ? "Fetch an op that reads it, or list it in targets" : "Feed an op that reads it"),
    );
  }
  return { name, dtype, shape: verb === "feed" ? shapeAt(endpoint) : null };
}
