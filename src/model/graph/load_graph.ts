/** From a GraphDef to a Model. Every format that yields a graph comes through here. */
import { restate } from "../../../ffi/error.ts";
import { relieve } from "../../../ffi/reclaim.ts";
import { Graph, stateOf } from "../../graph/graph.ts";
import { maxPendingOf, type SessionOptions } from "../../graph/session/options.ts";
import { Session } from "../../graph/session/session.ts";
import { encodeGuarded } from "../../graphdef/guards/mod.ts";
import type { MetaGraph } from "../formats/saved_model/meta_graph.ts";
import type { GraphOutline } from "../graph_outline.ts";
import { Model } from "../model.ts";
import { blaming } from "../read_message.ts";
import { requireOps } from "../required_ops.ts";
import { SessionRunner } from "../run/session_runner.ts";
import type { ModelSignature } from "../signature.ts";
import { repair } from "./repairs.ts";
import { decodeUsed } from "./used_functions.ts";

/** A model's graph as it was saved, and what makes it ready to run. */
export interface ModelGraph {
  /** As errors name it. */
  readonly file: string;
  readonly outline: GraphOutline;
  /** Nodes that run once, as it loads: those that fill its tables, say. */
  readonly initializers: readonly string[];
  /** The path to feed to each of these nodes meanwhile. */
  readonly assets?: ReadonlyMap<string, string>;
  /** A SavedModel's objects and collections. */
  readonly metaGraph?: MetaGraph;
}

/** What a format adds to its graph. */
export interface GraphLoading {
  readonly options: Pick<SessionOptions, "config" | "maxPending">;
  /** Tensors that a run may feed, other than placeholders. Guards then trust nothing about them. */
  readonly fed?: readonly string[];
  /** Nodes that nothing reads or runs, which need not be imported. */
  readonly unused?: readonly string[];
  /** It is given the imported graph, which knows each tensor's dtype and shape. */
  signatures(graph: Graph): readonly ModelSignature[];
  /** Gives the variables their values, before the initializers run. */
  restore?(session: Session, assets: Record<string, string>): void;
  /** The size of those values. */
  readonly stateBytes?: number;
  /** The error to throw for an initializer's. */
  explain?(error: unknown): unknown;
}

export function loadGraph(source: ModelGraph, loading: GraphLoading): Model {
  const { config, maxPending } = loading.options;
  maxPendingOf(`load ${source.file}`, loading.options);
  relieve();
  requireOps(source.outline, source.file);
  const graph = importGraph(source, loading);
  let session: Session | undefined;
  try {
    const signatures = loading.signatures(graph);
    session = new Session(graph, { config, maxPending });
    initialize(session, source, loading);
    stateOf(graph).grow(loading.stateBytes ?? 0, 0);
    return new Model({ signatures, graph: source, runner: new SessionRunner(session, source, signatures) });
  } catch (error) {
    session?.dispose();
    graph.dispose();
    source.metaGraph?.folder.release();
    throw error;
  }
}

function initialize(session: Session, source: ModelGraph, { restore, explain }: GraphLoading): void {
  const { file, outline, initializers, assets = [] } = source;
  const nodes = new Map(outline.nodes.map((node) => [node.name, node]));
  const feeds = Object.fromEntries([...assets].filter(([node]) => nodes.has(node)));
  restore?.(session, feeds);
  // Most models have an empty group, and even that run would cost a pass over the graph.
  const targets = initializers.filter(
    (name) => nodes.get(name)?.op !== "NoOp" || nodes.get(name)!.inputs().length > 0,
  );
  try {
    if (targets.length > 0) session.run([], feeds, { targets });
  } catch (error) {
    throw explain?.(error) ?? restate(error, `load ${file}`);
  }
}

export function importGraph(
  { file, outline }: ModelGraph,
  { fed, unused }: Pick<GraphLoading, "fed" | "unused">,
): Graph {
  const def = blaming(file, () => decodeUsed(outline.bytes, unused));
  try {
    repair(def);
    return Graph.from(encodeGuarded(def, { fed }));
  } catch (cause) {
    throw restate(cause, `load ${file}`);
  }
}
