/** The one table from the classes of Keras to layers. Most have the same name in `tf.nn`. */
import * as nn from "../../../../nn/nn.ts";
import type { LayerSpec } from "../config/spec.ts";
import { entryOf, type Fields } from "../config/values.ts";
import { headed, singleHeaded } from "./attention.ts";
import { LayerScale, ScaledSum } from "./extras.ts";
import { randomCrop, resizing, upSampling2D } from "./images.ts";
import { asIds, construct, type Kind, type LayerClass, plain, type Recipe, single } from "./kind.ts";
import { merge } from "./merges.ts";
import { bidirectional, cell, recurrent, rnn, stackedCells, timeDistributed } from "./recurrent.ts";
import { encoder, lookup } from "./text.ts";

/** A kind for each of the classes of `tf.nn` that `names` lists. "#" stands for 1, 2 and 3, or "@" for 1 and 2. */
function same(names: string, kind: (Class: LayerClass) => Kind): Record<string, Kind> {
  const expanded = names.split(" ").flatMap((name) => {
    const ranks = name.includes("#") ? ["1", "2", "3"] : name.includes("@") ? ["1", "2"] : [""];
    return ranks.map((rank) => name.replace(/[#@]/, rank));
  });
  return Object.fromEntries(expanded.map((name) => [name, kind(entryOf<unknown>(nn, name) as LayerClass)]));
}

const taking = (first: string | undefined, adjust?: Recipe["adjust"]) => (Class: LayerClass) =>
  plain(Class, { first, adjust });

/** Keras 2 saves `groups` for every convolution. */
const ungrouped = (config: Fields): Fields =>
  config.groups === 1 ? { ...config, groups: undefined } : config;

const oneAxis = ({ axis, ...config }: Fields): Fields => ({
  ...config,
  axis: Array.isArray(axis) && axis.length === 1 ? axis[0] : axis,
});

function kinds(): Record<string, Kind> {
  return {
    ...same("Dense", taking("units")),
    ...same("EinsumDense", taking("equation")),
    Embedding: (spec, context) =>
      single(construct(nn.Embedding, spec, context, { first: "input_dim output_dim" }), asIds),

    ...same("Conv#D", taking("filters")),
    ...same("Conv#DTranspose SeparableConv@D", taking("filters", ungrouped)),
    ...same("DepthwiseConv@D", taking(undefined, ungrouped)),
    ...same("MaxPooling#D AveragePooling#D GlobalMaxPooling#D GlobalAveragePooling#D", plain),
    ...same("ZeroPadding#D Cropping#D UpSampling1D UpSampling3D", plain),
    UpSampling2D: upSampling2D,

    ...same("BatchNormalization GroupNormalization", taking(undefined, oneAxis)),
    ...same("LayerNormalization RMSNormalization UnitNormalization", plain),
    BatchNormalizationV1: plain(nn.BatchNormalization, { adjust: oneAxis }),
    SyncBatchNormalization: plain(nn.BatchNormalization, { adjust: oneAxis }),
    // With no axis, it has one mean. Keras also saves how many values it was adapted to.
    Normalization: (spec, context) => ({
      ...plain(nn.Normalization, { also: { axis: "axis" in spec.config ? spec.config.axis : -1 } })(
        spec,
        context,
      ),
      spare: 1,
    }),

    ...same("Activation", taking("activation")),
    ...same("ReLU ELU PReLU ThresholdedReLU Softmax", plain),
    LeakyReLU: plain(nn.LeakyReLU, {
      adjust: ({ alpha, ...config }) => ({ negative_slope: alpha, ...config }),
    }),

    ...same("Dropout SpatialDropout#D AlphaDropout GaussianDropout", taking("rate")),
    ...same("GaussianNoise", taking("stddev")),
    ...same("ActivityRegularization Identity Flatten Masking", plain),
    ...same("Reshape", taking("target_shape")),
    ...same("Permute", taking("dims")),
    ...same("RepeatVector", taking("n")),

    ...same("Add Subtract Multiply Average Maximum Minimum Concatenate", merge),
    Dot: merge(nn.Dot, "axes"),

    ...same("SimpleRNN GRU LSTM", recurrent),
    ...same("ConvLSTM#D", (Class) => recurrent(Class, "filters")),
    ...same("SimpleRNNCell GRUCell LSTMCell", cell),
    StackedRNNCells: stackedCells,
    RNN: rnn,
    Bidirectional: bidirectional,
    TimeDistributed: timeDistributed,

    MultiHeadAttention: headed(nn.MultiHeadAttention, "num_heads"),
    GroupQueryAttention: headed(nn.GroupQueryAttention, "num_query_heads num_key_value_heads"),
    GroupedQueryAttention: headed(nn.GroupQueryAttention, "num_query_heads num_key_value_heads"),
    ...same("Attention AdditiveAttention", singleHeaded),

    ...same("TextVectorization StringLookup IntegerLookup", lookup),
    ...same("Hashing HashedCrossing", (Class) => encoder(Class, "num_bins")),
    CategoryEncoding: encoder(nn.CategoryEncoding, "num_tokens"),
    Discretization: encoder(nn.Discretization),

    ...same("Rescaling", taking("scale")),
    Resizing: resizing,
    ...same("CenterCrop", taking("height width")),
    ...same("RandomFlip RandomShear", plain),
    ...same("RandomRotation RandomBrightness RandomContrast RandomHue RandomSaturation", taking("factor")),
    ...same("RandomZoom", taking("height_factor")),
    ...same("RandomTranslation", taking("height_factor width_factor")),
    RandomCrop: randomCrop,

    // Those of keras.applications.
    LayerScale: plain(LayerScale, { first: "projection_dim" }),
    CustomScaleLayer: merge(ScaledSum, "scale"),
    StochasticDepth: plain(nn.Dropout, { first: "drop_path_rate", also: { noiseShape: [null, 1, 1, 1] } }),
  };
}

let table: Record<string, Kind> | undefined;

export function kindOf({ className }: LayerSpec): Kind | undefined {
  table ??= kinds();
  return entryOf(table, className);
}
