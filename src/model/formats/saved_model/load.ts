/** Loading a SavedModel. */
import { cString, Slots } from "../../../../ffi/memory.ts";
import { relieve } from "../../../../ffi/reclaim.ts";
import { native, type Pointer } from "../../../../ffi/runtime/native.ts";
import { status, takeFailure } from "../../../../ffi/status.ts";
import { savedModels } from "../../../../ffi/symbols/saved_model.ts";
import { checkOptions } from "../../../base/options.ts";
import { Graph, graphHandle, stateOf } from "../../../graph/graph.ts";
import { maxPendingOf, type SessionOptions, withSessionOptions } from "../../../graph/session/options.ts";
import { Session } from "../../../graph/session/session.ts";
import { Model } from "../../model.ts";
import { requireOps } from "../../required_ops.ts";
import { SessionRunner } from "../../run/session_runner.ts";
import { literalPath } from "./literal_path.ts";
import { chooseMetaGraph, type MetaGraph, readSavedModel } from "./meta_graph.ts";
import { checkFiles, loadFailure } from "./model_files.ts";

/** The options of `loadSavedModel`. `config` and `maxPending` are as for a `Session`. */
export interface SavedModelOptions extends Pick<SessionOptions, "config" | "maxPending"> {
  /** The MetaGraph to load. By default the only one, or else the one tagged `serve`. */
  tags?: string | readonly string[];
}

const ATTEMPT = "load a SavedModel";

/**
 * Loads a SavedModel from TF1, TF2 or Keras, with its variables restored and its tables initialised. `path` is
 * its folder, its `saved_model.pb`, or a folder of numbered versions, of which the highest is loaded.
 *
 * @example
 * ```ts
 * using model = tf.loadSavedModel("models/sentiment");
 * using outputs = await model.runAsync({ text: ["a fine film"] });
 * outputs.score?.toArray();
 * ```
 */
export function loadSavedModel(path: string | URL, options: SavedModelOptions = {}): Model {
  checkOptions(ATTEMPT, options, ["tags", "config", "maxPending"]);
  maxPendingOf(ATTEMPT, options);
  const metaGraph = chooseMetaGraph(readSavedModel(path), options.tags);
  const variableBytes = checkFiles(metaGraph);
  relieve();
  requireOps(metaGraph.graph, metaGraph.file);
  const graph = new Graph();
  try {
    const pointer = withSessionOptions(ATTEMPT, options, (made) => restore(metaGraph, graph, made));
    const runner = new SessionRunner(Session.adopt(pointer, graph, options));
    stateOf(graph).grow(metaGraph.bytes.length + variableBytes, metaGraph.graph.nodes.length);
    return new Model({ wirings: metaGraph.signatures, runner, metaGraph });
  } catch (error) {
    graph.dispose();
    throw error;
  }
}

/** Fills `graph`, and gives a `TF_Session` on it. */
function restore(metaGraph: MetaGraph, graph: Graph, sessionOptions: Pointer): Pointer {
  const { folder, tags } = metaGraph;

  // biome-ignore format: no run options go in, and no MetaGraphDef comes out.
  const session = savedModels.TF_LoadSessionFromSavedModel(
    sessionOptions, null, cString(literalPath(folder)), cStringArray(tags), tags.length, graphHandle(graph).pointer, null, status(),
  );
  const failure = takeFailure();
  if (failure) throw loadFailure(metaGraph, failure);
  return session;
}

/** A `const char**` with its strings behind it in the same buffer, so that they live as long as it does. */
function cStringArray(texts: readonly string[]): Uint8Array {
  const strings = texts.map(cString);
  const slots = new Slots(strings.reduce((count, text) => count + 1 + Math.ceil(text.length / 8), 0));
  let at = 8 * strings.length;
  strings.forEach((text, i) => {
    slots.bytes.set(text, at);
    slots.setPointer(i, native.offset(slots.address, at));
    at += text.length;
  });
  return slots.bytes;
}
