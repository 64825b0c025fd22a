/** TensorFlow Serving's `classify` and `regress`, which send features as serialized Examples. */
import { Buffer } from "node:buffer";
import { show } from "../../meta/show.ts";
import { isJsonObject, type Json, stringifyJson } from "../base/json.ts";
import { encodeExample } from "../io/records/example.ts";
import type { FeatureInput } from "../io/records/feature.ts";
import { isBase64, tensorToJson } from "../io/tensor_json.ts";
import type { ModelOutputs } from "../model/run/signature_runner.ts";
import { type ModelSignature, showSignature } from "../model/signature.ts";
import { group } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { type Protocol, parseBody, signatureNamed } from "./exchange.ts";
import { badRequest } from "./http.ts";

export type Method = "predict" | "classify" | "regress";

/** What a signature is for. The other two have one input of strings, and fixed names for their outputs. */
export function methodOf({ inputs, outputs }: ModelSignature): Method {
  if (inputs.length !== 1 || inputs[0]!.dtype !== "string" || outputs.length === 0) return "predict";
  if (outputs.every(({ name }) => name === "classes" || name === "scores")) return "classify";
  return outputs.length === 1 && outputs[0]!.name === "outputs" ? "regress" : "predict";
}

/** A number with no point is an int64, unless its list has a float. */
function featureOf(json: Json): FeatureInput {
  const values = [json].flat();
  const hasFloat = values.some((value) => typeof value === "number");
  return values.map((value) =>
    isBase64(value)
      ? Buffer.from(value.b64, "base64")
      : hasFloat && typeof value === "bigint"
        ? Number(value)
        : value,
  ) as FeatureInput;
}

function featuresOf(json: Json, what: string): [string, FeatureInput][] {
  if (!isJsonObject(json)) throw badRequest(`${what} must be an object of features, not ${show(json)}`);
  return Object.entries(json).map(([name, value]) => [name, featureOf(value)]);
}

/** `results` gives one for each of `count` examples. */
function withExamples(
  method: Method,
  needs: string[],
  results: (outputs: ModelOutputs, count: number) => unknown[],
): Protocol {
  return (body, servable) => {
    const request = parseBody(body, 'with "examples"', { integers: "bigint" });
    const signature = signatureNamed(request, servable);
    const [input, ...others] = signature.inputs;
    if (
      input?.dtype !== "string" ||
      others.length > 0 ||
      !signature.outputs.some(({ name }) => needs.includes(name))
    ) {
      const wanted = `one input of serialized Examples, and an output named ${needs.map(show).join(" or ")}`;
      throw badRequest(`To ${method}, a signature needs ${wanted}. This one is ${showSignature(signature)}`);
    }
    const { examples, context = {} } = request;
    if (!Array.isArray(examples) || examples.length === 0)
      throw badRequest('"examples" must be a list of one or more');
    const shared = featuresOf(context, '"context"');
    const records = examples.map((example, i) =>
      encodeExample(Object.fromEntries([...shared, ...featuresOf(example, `Example ${i}`)])),
    );
    return {
      signature,
      inputs: group({ [input.name]: records }),
      answer: (outputs) =>
        stringifyJson({ results: results(outputs, records.length) }, { bareNumbers: true }),
    };
  };
}

function rowsOf(
  output: Tensor | undefined,
  count: number,
  fits: (shape: readonly number[]) => boolean,
): unknown[][] | undefined {
  if (output && (output.shape[0] !== count || !fits(output.shape)))
    throw badRequest(
      `The model gave shape [${output.shape.join(", ")}] for ${count} examples. Use :predict instead`,
    );
  return output && (tensorToJson(output).values as unknown[][]);
}

export const classify: Protocol = withExamples(
  "classify",
  ["classes", "scores"],
  ({ classes, scores }, count) => {
    const width = (scores ?? classes)!.shape[1];
    const [labels, numbers] = [classes, scores].map((output) =>
      rowsOf(output, count, (shape) => shape.length === 2 && shape[1] === width),
    );
    return (numbers ?? labels)!.map((row, i) =>
      row.map((_, k) => [labels?.[i]?.[k] ?? "", numbers?.[i]?.[k] ?? 0]),
    );
  },
);

export const regress: Protocol = withExamples("regress", ["outputs"], ({ outputs }, count) =>
  rowsOf(outputs, count, (shape) => shape.length === 1 || (shape.length === 2 && shape[1] === 1))!.flat(),
);
