/** GraphDefs in and out: files and bytes, binary and text. */

import { readFileSync, statSync } from "node:fs";
import { fillBuffer } from "../../ffi/buffer.ts";
import { invalid, TensorFlowError } from "../../ffi/error.ts";
import { checked } from "../../ffi/status.ts";
import { graphs } from "../../ffi/symbols/graph.ts";
import { imports } from "../../ffi/symbols/graph_import.ts";
import { LIMITS } from "../../meta/limits.ts";
import { decode, encode, parseText } from "../../meta/protos/mod.ts";
import { show } from "../../meta/show.ts";
import { WireReader } from "../../meta/wire.ts";
import { fileError } from "../base/file_errors.ts";
import { localPath } from "../base/paths.ts";
import { GraphDef } from "./fields.ts";
import type { GraphState } from "./graph_state.ts";

/** A GraphDef, binary or text: its bytes, or the path or URL of its file. */
export type GraphSource = Uint8Array | ArrayBuffer | string | URL;

/** Which TensorFlow wrote a graph, and which may read it, as GraphDef version numbers. */
export interface GraphVersions {
  readonly producer: number;
  readonly minConsumer: number;
  readonly badConsumers: readonly number[];
}

/** A binary GraphDef that is whole at its top level. */
export interface SerializedGraph {
  readonly bytes: Uint8Array;
  /** The NodeDefs, as views of `bytes`. */
  readonly nodes: readonly Uint8Array[];
  /** What an error says was attempted, with the file's name. */
  readonly attempt: string;
}

export function readGraphDef(source: GraphSource): SerializedGraph {
  if (source instanceof ArrayBuffer) return readGraphDef(new Uint8Array(source));
  if (source instanceof Uint8Array) return parse(source, "import a graph");
  if (source instanceof URL ? source.protocol !== "file:" : typeof source !== "string") {
    const found = source instanceof URL ? source.href : show(source);
    throw invalid(`Cannot import a graph: it takes bytes, a path or a file: URL, not ${found}`);
  }
  if (typeof source === "string" && /\n|^\s*node\s*[:{]/.test(source)) {
    throw invalid("Cannot import a graph: a string is a path. Pass text as bytes, with a TextEncoder");
  }
  const path = localPath(source, "import a graph");
  const attempt = `import the graph ${path}`;
  return parse(readFile(path, attempt), attempt);
}

function readFile(path: string, attempt: string): Uint8Array {
  try {
    checkSize(statSync(path).size, attempt);
    return readFileSync(path);
  } catch (cause) {
    throw fileError(attempt, cause);
  }
}

function checkSize(bytes: number, attempt: string): void {
  if (bytes <= LIMITS.messageBytes) return;
  throw new TensorFlowError("RESOURCE_EXHAUSTED", `Cannot ${attempt}: a GraphDef holds at most 2 GB`);
}

function parse(given: Uint8Array, attempt: string): SerializedGraph {
  const damaged = (problem: string, cause?: unknown) =>
    new TensorFlowError("DATA_LOSS", `Cannot ${attempt}: ${problem}`, cause ? { cause } : {});
  checkSize(given.length, attempt);
  if (given[0] === 0x08 && given[2] === 0x12) {
    throw invalid(`Cannot ${attempt}: it is a SavedModel, not a GraphDef. Load it with tf.loadSavedModel`);
  }
  let bytes = given;
  if (isText(given)) {
    const text = new TextDecoder().decode(given);
    if (text.trim() === "") throw damaged("it is empty");
    try {
      bytes = encode("GraphDef", parseText("GraphDef", text));
    } catch (cause) {
      throw damaged(
        (cause as Error).message.replace("Cannot parse GraphDef", "it is not a text GraphDef"),
        cause,
      );
    }
  }
  const nodes: Uint8Array[] = [];
  try {
    for (const reader = new WireReader(bytes); reader.next(); ) {
      if (reader.field === GraphDef.node) nodes.push(reader.bytes());
    }
  } catch (cause) {
    throw damaged("it is cut short, or is not a GraphDef", cause);
  }
  return { bytes, nodes, attempt };
}

/** In a binary GraphDef, the tag of the first node's op is a control character that text does not hold. */
function isText(bytes: Uint8Array): boolean {
  const head = bytes.subarray(0, 65536);
  return head.every((byte) => byte >= 0x20 || (byte >= 0x09 && byte <= 0x0d));
}

export function graphDefOf(state: GraphState): Uint8Array {
  return fillBuffer((buffer) =>
    checked("serialize the graph", (status) => graphs.TF_GraphToGraphDef(state.pointer, buffer, status)),
  );
}

export function versionsOf(state: GraphState): GraphVersions {
  const bytes = fillBuffer((buffer) =>
    checked("read the graph's versions", (status) => imports.TF_GraphVersions(state.pointer, buffer, status)),
  );
  const { producer, min_consumer, bad_consumers } = decode("VersionDef", bytes);
  return { producer, minConsumer: min_consumer, badConsumers: bad_consumers };
}
