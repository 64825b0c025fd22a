/** The one table from the classes of Keras to layers. Most have the same name in `tf.nn`. */
import * as nn from "../../../../nn/nn.ts";
import { Tensor } from "../../../../tensor/tensor.ts";
import type { LayerSpec } from "../config/spec.ts";
import { entryOf, type Fields, leaves, type Nest, replacing } from "../config/values.ts";
import { headed, singleHeaded } from "./attention.ts";
import { LayerScale, ScaledSum } from "./extras.ts";
import {
  IDLE_AUGMENTATIONS,
  idleAugmentation,
  randomCrop,
  resizing,
  unsigned,
  upSampling2D,
} from "./images.ts";
import {
  asIds,
  construct,
  type Kind,
  type LayerClass,
  maskedIn,
  plain,
  type Recipe,
  single,
} from "./kind.ts";
import { merge, oldMerge } from "./merges.ts";
import { bidirectional, cell, recurrent, rnn, stackedCells, timeDistributed } from "./recurrent.ts";
import { discretization, encoder, lookup } from "./text.ts";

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

/** Keras 2 saves these for every convolution, and one that has no such kernel ignores its rules. */
const ungrouped = (config: Fields): Fields =>
  config.groups === 1 ? { ...config, groups: undefined } : config;
const perChannel = ({ kernel_regularizer, kernel_constraint, ...config }: Fields): Fields =>
  ungrouped(config);

/** TensorFlow.js saves the dilation of a depthwise convolution, and does not apply it. */
const depthwise: Recipe["adjust"] = ({ dilation_rate, ...config }, { dialect }) =>
  perChannel(dialect === "tfjs" ? config : { ...config, dilation_rate });

/** TensorFlow.js takes null for -1. */
const withFreeSize = (config: Fields): Fields => ({
  ...config,
  target_shape: replacing(config.target_shape, (size) => (size === null ? -1 : undefined)),
});

const dense = (config: Fields): Fields => ({ ...config, sparse: config.sparse || undefined });

const oneAxis = ({ axis, ...config }: Fields): Fields => ({
  ...config,
  axis: Array.isArray(axis) && axis.length === 1 ? axis[0] : axis,
});

/** Batch renormalisation keeps three more statistics. */
const batchNormalization: Kind = (spec, context) => ({
  ...plain(nn.BatchNormalization, { adjust: oneAxis })(spec, context),
  spare: spec.config.renorm ? 3 : 0,
});

/** With `None` for an axis, it has one mean. */
const normalization: Kind = (spec, context) =>
  plain(nn.Normalization, { also: { axis: "axis" in spec.config ? spec.config.axis : -1 } })(spec, context);

/** It takes any structure of tensors. */
const identity: Kind = (spec, context) => {
  const adapter = plain(nn.Identity)(spec, context);
  return {
    ...adapter,
    run(call) {
      const [output] = call.args as Nest<Tensor>[];
      return output instanceof Tensor
        ? adapter.run(call)
        : { output: output!, masks: leaves(output).map(call.maskOf) };
    },
  };
};

const unused: Kind = (spec, context) => ({
  ...plain(nn.Identity)({ ...spec, config: {} }, context),
  spare: 2,
});

function kinds(): Record<string, Kind> {
  return {
    ...same("Dense", taking("units")),
    EinsumDense: maskedIn([], plain(nn.EinsumDense, { first: "equation" })),
    Embedding: (spec, context) =>
      single(construct(nn.Embedding, spec, context, { first: "input_dim output_dim", adjust: dense }), asIds),

    ...same("Conv#D", taking("filters")),
    ...same("Conv#DTranspose", taking("filters", ungrouped)),
    ...same("SeparableConv@D", taking("filters", perChannel)),
    ...same("DepthwiseConv@D", taking(undefined, depthwise)),
    ...same("MaxPooling#D AveragePooling#D GlobalMaxPooling#D GlobalAveragePooling#D", plain),
    ...same("ZeroPadding#D Cropping#D UpSampling1D UpSampling3D", plain),
    UpSampling2D: upSampling2D,

    BatchNormalization: batchNormalization,
    BatchNormalizationV1: batchNormalization,
    SyncBatchNormalization: batchNormalization,
    ...same("GroupNormalization", taking(undefined, oneAxis)),
    ...same("LayerNormalization UnitNormalization", plain),
    RMSNormalization: maskedIn([], plain(nn.RMSNormalization)),
    Normalization: maskedIn(["keras3"], normalization),

    ...same("Activation", taking("activation")),
    ...same("ReLU ELU PReLU ThresholdedReLU Softmax", plain),
    LeakyReLU: plain(nn.LeakyReLU, {
      adjust: ({ alpha, ...config }) => ({ negative_slope: alpha, ...config }),
    }),

    ...same("Dropout SpatialDropout#D AlphaDropout GaussianDropout", taking("rate")),
    ...same("GaussianNoise", taking("stddev")),
    ...same("ActivityRegularization Flatten Masking", plain),
    Identity: maskedIn(["keras3"], identity),
    ...same("Reshape", taking("target_shape", withFreeSize)),
    ...same("Permute", taking("dims")),
    ...same("RepeatVector", taking("n")),

    ...same("Add Subtract Multiply Average Maximum Minimum Concatenate", merge),
    Dot: merge(nn.Dot, "axes"),
    Merge: oldMerge,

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
    Discretization: discretization,

    Rescaling: maskedIn(["keras3"], plain(nn.Rescaling, { first: "scale" })),
    Resizing: resizing,
    ...same("CenterCrop", taking("height width")),
    ...same("RandomFlip", plain),
    ...same("RandomShear", taking(undefined, unsigned)),
    ...same("RandomHue RandomSaturation", taking("factor", unsigned)),
    ...same("RandomRotation RandomBrightness RandomContrast", taking("factor")),
    ...same("RandomZoom", taking("height_factor")),
    ...same("RandomTranslation", taking("height_factor width_factor")),
    RandomCrop: randomCrop,
    ...Object.fromEntries(IDLE_AUGMENTATIONS.map((name) => [name, idleAugmentation])),

    // Keras 2's `add_loss` and `add_metric` leave these, which no output needs. A metric has a total and a count.
    AddLoss: unused,
    AddMetric: unused,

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
