/** What the ways of calling a model have in common: JSON in, a run, and JSON out. */
import { show } from "../../meta/show.ts";
import { isJsonObject, type Json, type JsonObject, parseJson } from "../base/json.ts";
import { inputFromJson } from "../io/tensor_json.ts";
import type { ModelInputs } from "../model/model.ts";
import type { ModelOutputs } from "../model/run/signature_runner.ts";
import { type ModelSignature, showSignature } from "../model/signature.ts";
import { group, tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { badRequest } from "./http.ts";
import type { Servable } from "./servable.ts";

/** A request that has been read, and how to write its answer. */
export interface Exchange {
  readonly signature: ModelSignature;
  readonly inputs: ModelInputs & Disposable;
  answer(outputs: ModelOutputs): string;
}

/** One way of calling a model, such as TensorFlow Serving's `predict`. */
export type Protocol = (body: string, servable: Servable) => Exchange;

export function parseBody(
  text: string,
  wanted: string,
  options?: Parameters<typeof parseJson>[1],
): JsonObject {
  let json: Json;
  try {
    json = parseJson(text || "{}", options);
  } catch (error) {
    throw badRequest(`The body is not JSON: ${(error as Error).message}`);
  }
  if (!isJsonObject(json)) throw badRequest(`The body must be an object ${wanted}`);
  return json;
}

/** The signature that a TensorFlow Serving request names, or else the default one. */
export function signatureNamed(
  { signature_name: name = "" }: JsonObject,
  servable: Servable,
): ModelSignature {
  if (typeof name !== "string") throw badRequest(`"signature_name" must be a string, not ${show(name)}`);
  return servable.signature(name || undefined);
}

/** Each value as a tensor of its input's dtype. */
export function tensorsFrom(
  values: JsonObject,
  signature: ModelSignature,
): Record<string, Tensor> & Disposable {
  const read = ([name, json]: [string, Json]) => {
    const port = signature.inputs.find((input) => input.name === name);
    if (!port)
      throw badRequest(`There is no input ${show(name)}. The signature is ${showSignature(signature)}`);
    try {
      return [name, inputFromJson(json, "an input", { dtype: port.dtype })];
    } catch (error) {
      throw badRequest(`Input ${show(name)}: ${(error as { reason?: string }).reason ?? error}`);
    }
  };
  return group(Object.fromEntries(tidy(() => Object.entries(values).map(read))));
}
