/** Models, as the commands take them. */
import { invalid } from "../../ffi/error.ts";
import { show, showShape } from "../../meta/show.ts";
import type { ModelInfo, Signature, SignatureTensor } from "../../mod.ts";
import * as tf from "../../mod.ts";
import { identify } from "../model/formats/registry.ts";
import { readManifest } from "../model/formats/tfjs/manifest.ts";
import { readModelJson } from "../model/formats/tfjs/model_json.ts";
import { openModelFile } from "../model/model_file.ts";
import { entriesUnder } from "../model/optimize/own_files.ts";
import { defaultSignature, noSuchSignature } from "../model/signature.ts";
import { UsageError } from "./command.ts";

interface Flags {
  tags?: string;
  /** Only a format with no signatures needs to be told them as it loads. */
  outputs?: string[];
}

function formatOf(path: string, { tags }: Flags): ReturnType<typeof identify>["format"] {
  const { format } = identify(openModelFile(path));
  if (tags === undefined || format.options.includes("tags")) return format;
  throw new UsageError(`--tags is for a SavedModel, and ${path} is not one.`);
}

/** The files and folders that a model is made of, which no command may write to. */
export function entriesOf(path: string): ReturnType<typeof entriesUnder> {
  const { format, file } = identify(openModelFile(path));
  const entries = entriesUnder(format.kind === "saved_model" ? file.parent().path : file.path);
  const groups = format.kind.startsWith("tfjs") ? readManifest(readModelJson(file)) : [];
  for (const shard of groups.flatMap(({ paths }) => paths))
    entriesUnder(file.parent().child(shard).path, entries);
  return entries;
}

/** Describes a model without loading it. */
export function inspectModel(path: string, { tags }: Flags): ModelInfo {
  formatOf(path, { tags });
  return tf.inspectModel(path, { tags });
}

/** The commands run a model once, or measure it as it is stored. */
export function loadModel(path: string, { tags, outputs }: Flags): tf.Model {
  const takesOutputs = formatOf(path, { tags }).options.includes("outputs");
  return tf.loadModel(path, { tags, outputs: takesOutputs ? outputs : undefined, optimize: false });
}

/** The signature that is asked for; by default `serving_default`, or the only one. */
export function chooseSignature(signatures: Readonly<Record<string, Signature>>, asked?: string): Signature {
  const names = Object.keys(signatures);
  const name = asked ?? defaultSignature(names);
  if (name !== undefined && names.includes(name)) return signatures[name]!;
  if (asked !== undefined || names.length === 0) throw noSuchSignature(asked, names);
  throw invalid(
    `Cannot run the model: it has no default signature. Give --signature as one of ${names.map(show).join(", ")}`,
  );
}

/** Such as `[?, 28, 28]`. */
export function showSpecShape(shape: SignatureTensor["shape"]): string {
  return showShape(shape?.map((size) => size ?? -1) ?? null);
}
