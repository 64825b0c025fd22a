/** The JSON in a model's files. */
import { cannot } from "../../../../../ffi/error.ts";
import { parseJson } from "../../../../base/json.ts";
import { decodeText } from "../../../../base/text_encoding.ts";
import { damaged } from "../../../read_message.ts";
import { type LayerSpec, layerSpec } from "../config/spec.ts";
import { type Fields, isFields, revive } from "../config/values.ts";

/** The largest are those that hold a vocabulary. */
const MAX_LENGTH = 2 ** 28;

export function readJson(file: string, text: string | Uint8Array): Fields {
  if (text.length > MAX_LENGTH) {
    const reason = `its configuration takes ${text.length} bytes, and the limit is 256 MiB`;
    throw cannot(`load ${file}`, reason, { code: "RESOURCE_EXHAUSTED" });
  }
  let json: unknown;
  try {
    json = revive(parseJson(typeof text === "string" ? text : decodeText(text)));
  } catch (cause) {
    throw damaged(file, `its configuration is truncated or damaged (${(cause as Error).message})`, cause);
  }
  if (isFields(json)) return json;
  throw damaged(file, "its configuration is not an object");
}

export function modelIn(file: string, json: unknown): LayerSpec {
  if (isFields(json) && typeof json.class_name === "string") return layerSpec(json);
  throw damaged(file, "its configuration is not that of a Keras model");
}
