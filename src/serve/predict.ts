/** Calls with tensors by name: TensorFlow Serving's `predict`, and our own `run`, whose answers are strict JSON. */
import { Buffer } from "node:buffer";
import { show, showShape } from "../../meta/show.ts";
import { isJsonObject, type Json, type JsonObject, stringifyJson } from "../base/json.ts";
import { isBase64, tensorToJson } from "../io/tensor_json.ts";
import type { ModelOutputs } from "../model/run/signature_runner.ts";
import { type ModelSignature, showSignature } from "../model/signature.ts";
import { type Protocol, parseBody, signatureNamed, tensorsFrom } from "./exchange.ts";
import { badRequest } from "./http.ts";

const isByName = (json: Json | undefined): json is JsonObject => isJsonObject(json) && !isBase64(json);

/** A bare value is that of the only input that has to be given. */
function named(json: Json, signature: ModelSignature): JsonObject {
  if (isByName(json)) return json;
  const { inputs } = signature;
  const [only, ...others] = inputs.length === 1 ? inputs : inputs.filter(({ optional }) => !optional);
  if (only && others.length === 0) return { [only.name]: json };
  throw badRequest(`The inputs must be given by name. The signature is ${showSignature(signature)}`);
}

function columnsOf(instances: Json, signature: ModelSignature): JsonObject {
  if (!Array.isArray(instances) || instances.length === 0)
    throw badRequest('"instances" must be a list of one or more');
  const [first] = instances;
  if (!isByName(first)) return named(instances, signature);
  const names = Object.keys(first);
  const misfit = instances.findIndex(
    (row) =>
      !isByName(row) ||
      Object.keys(row).length !== names.length ||
      !names.every((name) => Object.hasOwn(row, name)),
  );
  if (misfit >= 0)
    throw badRequest(
      `Instance ${misfit} must be an object with the keys of the first: ${names.map(show).join(", ")}`,
    );
  return Object.fromEntries(
    names.map((name) => [name, (instances as JsonObject[]).map((row) => row[name]!)]),
  );
}

function asBase64(values: unknown): unknown {
  if (Array.isArray(values)) return values.map(asBase64);
  return values instanceof Uint8Array ? { b64: Buffer.from(values).toString("base64") } : values;
}

/** The strings of an output whose name ends in `_bytes` are always binary. */
function valuesOf(outputs: ModelOutputs): [name: string, values: unknown][] {
  return Object.entries(outputs).map(([name, tensor]) => {
    const { values } = tensorToJson(tensor);
    return [name, name.endsWith("_bytes") ? asBase64(values) : values];
  });
}

function predictionsOf(outputs: ModelOutputs): unknown {
  const shapes = Object.values(outputs).map(({ shape }) => shape);
  const count = shapes[0]?.[0];
  if (count === undefined || shapes.some((shape) => shape[0] !== count)) {
    const found = shapes.map(showShape).join(", ");
    throw badRequest(
      `The outputs do not have one row for each instance: their shapes are ${found}. Send "inputs" instead`,
    );
  }
  const columns = valuesOf(outputs) as [string, unknown[]][];
  if (columns.length === 1) return columns[0]![1];
  return Array.from({ length: count }, (_, i) =>
    Object.fromEntries(columns.map(([name, rows]) => [name, rows[i]])),
  );
}

export const predict: Protocol = (body, servable) => {
  const request = parseBody(body, 'with "instances" or "inputs"');
  const signature = signatureNamed(request, servable);
  const { instances, inputs } = request;
  if ((instances === undefined) === (inputs === undefined))
    throw badRequest('The body must have "instances" or "inputs", and not both');
  return {
    signature,
    inputs: tensorsFrom(
      inputs === undefined ? columnsOf(instances!, signature) : named(inputs, signature),
      signature,
    ),
    answer(outputs) {
      if (inputs === undefined)
        return stringifyJson({ predictions: predictionsOf(outputs) }, { bareNumbers: true });
      const columns = valuesOf(outputs);
      return stringifyJson(
        { outputs: columns.length === 1 ? columns[0]![1] : Object.fromEntries(columns) },
        { bareNumbers: true },
      );
    },
  };
};

export const runSignature =
  (name: string | undefined): Protocol =>
  (body, servable) => {
    const signature = servable.signature(name);
    return {
      signature,
      inputs: tensorsFrom(
        parseBody(body, `of inputs by name. The signature is ${showSignature(signature)}`),
        signature,
      ),
      answer: (outputs) =>
        stringifyJson(
          Object.fromEntries(
            Object.entries(outputs).map(([name, tensor]) => [name, tensorToJson(tensor).values]),
          ),
        ),
    };
  };
