/** A SavedModel or a frozen graph, whichever a path holds. */
import { invalid } from "../../ffi/error.ts";
import { show, showShape } from "../../meta/show.ts";
import {
  inspectGraphModel,
  inspectSavedModel,
  type ModelInfo,
  type Signature,
  type SignatureTensor,
} from "../../mod.ts";
import { isSavedModelPath } from "../model/locate.ts";
import { DEFAULT_SIGNATURE, noSuchSignature } from "../model/signature.ts";
import { UsageError } from "./command.ts";

/** Whether `path` is a frozen graph, which cannot be given `tags`. */
export function isFrozen(path: string, { tags }: { tags?: string }): boolean {
  if (isSavedModelPath(path)) return false;
  if (tags !== undefined) throw new UsageError(`--tags is for a SavedModel, and ${path} is not one.`);
  return true;
}

/** Describes a model without loading it. */
export function inspectModel(path: string, { tags }: { tags?: string }): ModelInfo {
  return isFrozen(path, { tags }) ? inspectGraphModel(path) : inspectSavedModel(path, { tags });
}

/** The signature that is asked for; by default `serving_default`, or the only one. */
export function chooseSignature(signatures: Readonly<Record<string, Signature>>, asked?: string): Signature {
  const names = Object.keys(signatures);
  const name = asked ?? (names.length === 1 ? names[0]! : DEFAULT_SIGNATURE);
  if (names.includes(name)) return signatures[name]!;
  if (asked !== undefined || names.length === 0) throw noSuchSignature(asked, names);
  throw invalid(
    `Cannot run the model: it has no default signature. Give --signature as one of ${names.map(show).join(", ")}`,
  );
}

/** Such as `[?, 28, 28]`. */
export function showSpecShape(shape: SignatureTensor["shape"]): string {
  return showShape(shape?.map((size) => size ?? -1) ?? null);
}
