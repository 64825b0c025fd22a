/** The layers that turn strings and categories into numbers. */
import { show } from "../../../../../meta/show.ts";
import { decodeText } from "../../../../base/text_encoding.ts";
import { refuse } from "../../../../library/define.ts";
import * as nn from "../../../../nn/nn.ts";
import { quantilesOf } from "../../../../nn/text/quantiles.ts";
import { tensorFromData } from "../../../../tensor/create.ts";
import type { Tensor } from "../../../../tensor/tensor.ts";
import type { LayerSpec } from "../config/spec.ts";
import { type Fields, isFields } from "../config/values.ts";
import type { Context } from "./adapter.ts";
import { bind } from "./arguments.ts";
import { customFunction, functionName } from "./functions.ts";
import { type AnyLayer, construct, type Kind, type LayerClass, single } from "./kind.ts";
import { policyOf } from "./options.ts";

/** The `dtype` of these layers in `tf.nn` is that of their output, which the saved one often is not. */
function outputDtype({ config, className }: LayerSpec, { dialect }: Context): string | undefined {
  const mode = config.output_mode ?? (className === "CategoryEncoding" ? "multi_hot" : "int");
  const saved = policyOf(config.dtype)?.replace("mixed_", "") ?? "float32";
  if (config.invert) return undefined;
  if (mode === "int") {
    if (className === "Discretization" && dialect === "keras3") return "int32";
    return saved.includes("int") ? saved : "int64";
  }
  if (!className.endsWith("Lookup") && className !== "TextVectorization") return saved;
  if (dialect === "keras3" && mode !== "tf_idf") return "int64";
  return saved.includes("float") ? saved : "float32";
}

/** They have nothing to train, and a dense output has the values of a sparse one. */
const UNUSED = { trainable: undefined, sparse: undefined };

export const encoder =
  (Class: LayerClass, first?: string): Kind =>
  (spec, context) => {
    const adjust = (config: Fields) => ({
      ...config,
      // An adapted Discretization has both.
      ...(config.bin_boundaries !== undefined && { num_bins: undefined }),
      dtype: outputDtype(spec, context),
      ...UNUSED,
    });
    const layer = construct(Class, spec, context, { first, adjust });
    return {
      layer,
      run(call) {
        const { inputs, count_weights } = bind(call, ["inputs", "count_weights"]);
        return {
          output: layer.forward(inputs, count_weights ? { countWeights: count_weights } : {}) as Tensor,
        };
      },
    };
  };

/** Keras 2 leaves the boundaries that it learnt out of the configuration, and saves a summary of the data. */
export const discretization: Kind = (spec, context) => {
  const adapter = encoder(nn.Discretization)(spec, context);
  const { binBoundaries } = adapter.layer as nn.Discretization;
  return {
    ...adapter,
    spare: 1,
    restore(_, [summary]) {
      if (spec.config.bin_boundaries != null) return;
      if (!summary) refuse(`its Discretization ${show(spec.name)} has no boundaries`);
      using points = tensorFromData(summary.read());
      const [values, weights] = points.toArray() as number[][];
      const bins = binBoundaries.size + 1;
      if (!(values!.length >= bins))
        refuse(`its Discretization ${show(spec.name)} was adapted to too few values`);
      const fractions = Array.from({ length: bins - 1 }, (_, i) => (i + 1) / bins);
      binBoundaries.assign(
        Float64Array.from(
          quantilesOf(
            values!.map((value, i) => [value, weights![i]!]),
            fractions,
          ),
        ),
      );
    },
  };
};

/** `None` turns a step off, where leaving the option out would not. */
function stepsOf({ config, className }: LayerSpec, context: Context): Fields {
  if (className !== "TextVectorization") return {};
  const steps = ["standardize", "split"].filter((key) => key in config);
  const stepOf = (saved: unknown) => (isFields(saved) ? customFunction(functionName(saved), context) : saved);
  return Object.fromEntries(steps.map((key) => [key, stepOf(config[key])]));
}

export const lookup =
  (Class: LayerClass): Kind =>
  (spec, context) => {
    // A string would be read as the path of a file.
    const isListed = Array.isArray(spec.config.vocabulary);
    const adjust = (config: Fields) => ({
      ...config,
      ...stepsOf(spec, context),
      ...(!isListed && { vocabulary: undefined, idf_weights: undefined }),
      ...(Class !== nn.IntegerLookup && { oov_method: undefined }),
      dtype: outputDtype(spec, context),
      ...UNUSED,
    });
    const layer = construct<AnyLayer & nn.StringLookup>(Class, spec, context, { adjust });
    let hasVocabulary = isListed;
    return {
      ...single(layer),
      restore(extras) {
        const text = isListed ? undefined : extras?.asset("vocabulary.txt");
        if (!text) {
          if (hasVocabulary) return;
          const { vocabulary } = spec.config;
          const where = vocabulary
            ? `names the file ${show(vocabulary)} as its vocabulary`
            : "has no vocabulary";
          refuse(
            `its ${spec.className} ${show(spec.name)} ${where}. Save it as .keras, with the words in the layer`,
          );
        }
        const lines = decodeText(text).split(/\r?\n/);
        while (lines.at(-1) === "") lines.pop();
        const stored = extras!.array("idf_weights");
        using idfWeights = stored && tensorFromData(stored.read());
        layer.setVocabulary(Class === nn.IntegerLookup ? (lines.map(integerOf) as never) : lines, {
          idfWeights,
        });
        hasVocabulary = true;
      },
    };
  };

const integerOf = (line: string) =>
  /^-?\d{1,19}$/.test(line) ? BigInt(line) : refuse(`its vocabulary has ${show(line)}, which is no integer`);
