/** Finds and reads the model.json of a TensorFlow.js model, of either kind. */
import { cannot } from "../../../../ffi/error.ts";
import { isJsonObject, type Json, type JsonObject, parseJson } from "../../../base/json.ts";
import { decodeText } from "../../../base/text_encoding.ts";
import { sniff } from "../../../io/sniff.ts";
import { headOf, type ModelFile } from "../../model_file.ts";
import { damaged } from "../../read_message.ts";

export interface ModelJson {
  readonly file: ModelFile;
  /** Old converters write no `format`, so the topology may have to tell. */
  readonly kind: "graph" | "layers";
  /** The whole file. */
  readonly json: JsonObject;
  /** Its `modelTopology`: a GraphDef, or a Keras configuration. */
  readonly topology: JsonObject;
}

/** Weights are in other files, so no real one comes near this. */
const MAX_BYTES = 2 ** 28;

/** Each format that is tried asks for the same file. `null` is for a file that is no model. */
const parsed = new WeakMap<ModelFile, ModelJson | null>();

/** The model.json of this kind that is named, or that is in the folder that is named. */
export function findModelJson(named: ModelFile, kind: ModelJson["kind"]): ModelFile | undefined {
  const file = named.kind() === "folder" ? modelJsonIn(named) : named;
  return file && tryModelJson(file)?.kind === kind ? file : undefined;
}

export function readModelJson(file: ModelFile): ModelJson {
  const model = tryModelJson(file);
  if (model) return model;
  throw cannot(`load ${file.path}`, "it is not the model.json of a TensorFlow.js model");
}

/** Whether the start of a file is like a model.json's. */
const isMarked = (file: ModelFile) => sniff(headOf(file)) === "tfjs";
const hasJsonName = ({ name }: ModelFile) => /\.json$/i.test(name);

function modelJsonIn(folder: ModelFile): ModelFile | undefined {
  const usual = folder.child("model.json");
  if (usual.kind() === "file") return usual;
  const found = folder.list().filter((file) => hasJsonName(file) && file.kind() === "file" && isMarked(file));
  if (found.length <= 1) return found[0];
  const reason = `it holds ${found.length} TensorFlow.js models. Name one, such as ${found[0]!.path}`;
  throw cannot(`load ${folder.path}`, reason);
}

function tryModelJson(file: ModelFile): ModelJson | null {
  if (!parsed.has(file)) parsed.set(file, file.kind() === "file" ? parse(file) : null);
  return parsed.get(file)!;
}

function parse(file: ModelFile): ModelJson | null {
  // Long metadata, or UTF-16, hides the mark.
  const marked = isMarked(file);
  if (!marked && !hasJsonName(file)) return null;
  if (file.size() > MAX_BYTES) {
    if (!marked) return null;
    const reason = `it takes ${file.size()} bytes, and the limit for a model.json is 256 MiB`;
    throw cannot(`load ${file.path}`, reason, { code: "RESOURCE_EXHAUSTED" });
  }
  const bytes = file.read();
  let json: Json;
  try {
    json = parseJson(decodeText(bytes));
  } catch (cause) {
    if (!marked) return null;
    throw damaged(file.path, `the file is truncated or damaged (${(cause as Error).message})`, cause);
  }
  if (!isJsonObject(json)) return null;
  const topology = json.modelTopology;
  if (isJsonObject(topology)) {
    const isGraph = "node" in topology || json.format === "graph-model";
    return { file, json, topology, kind: isGraph ? "graph" : "layers" };
  }
  if (!("weightsManifest" in json || "modelTopology" in json)) return null;
  throw damaged(file.path, "it has no modelTopology, so it does not say what the model computes");
}
