/** The members of `tf.losses`, with Keras's formulas and defaults. */
import * as entropy from "./crossentropy.ts";
import { defineLoss, type Loss } from "./define_loss.ts";
import * as margin from "./margin.ts";
import * as overlap from "./overlap.ts";
import * as regression from "./regression.ts";

export type { Loss, LossOptions } from "./define_loss.ts";
export type { Reduction } from "./reduce.ts";

/**
 * The mean of the squared errors.
 *
 * @example
 * ```ts
 * tf.losses.meanSquaredError([1, 2], [[1], [4]]).item(); // 2
 * ```
 */
export const meanSquaredError: Loss = defineLoss("meanSquaredError", regression.squaredError);

/** The mean of the errors' magnitudes. */
export const meanAbsoluteError: Loss = defineLoss("meanAbsoluteError", regression.absoluteError);

/** The mean error, in percent of the label. */
export const meanAbsolutePercentageError: Loss = defineLoss(
  "meanAbsolutePercentageError",
  regression.percentageError,
);

/** The mean squared difference between the logarithms of one more than each. */
export const meanSquaredLogarithmicError: Loss = defineLoss(
  "meanSquaredLogarithmicError",
  regression.logarithmicError,
);

/** Half the squared error up to an error of `delta`, and linear beyond. */
export const huber: Loss<regression.HuberOptions> = defineLoss("huber", regression.huber);

/** The logarithm of the error's hyperbolic cosine: a smooth Huber loss. */
export const logCosh: Loss = defineLoss("logCosh", regression.logCosh);

/** For labels that are counts, and predictions that are their rates. */
export const poisson: Loss = defineLoss("poisson", regression.poisson);

/** Minus the cosine of the angle between label and prediction, so that -1 is best. */
export const cosineSimilarity: Loss<regression.AxisOptions> = defineLoss(
  "cosineSimilarity",
  regression.cosine(-1),
);

/** For independent yes-or-no outputs, with labels from 0 to 1. */
export const binaryCrossentropy: Loss<entropy.CrossentropyOptions> = defineLoss(
  "binaryCrossentropy",
  entropy.binary,
);

/** The binary cross-entropy, with less weight on what is already predicted well. */
export const binaryFocalCrossentropy: Loss<entropy.BinaryFocalOptions> = defineLoss(
  "binaryFocalCrossentropy",
  entropy.binaryFocal,
);

/** For labels that are one-hot, or probabilities. */
export const categoricalCrossentropy: Loss<entropy.CrossentropyOptions> = defineLoss(
  "categoricalCrossentropy",
  entropy.categorical,
);

/** The categorical cross-entropy, with less weight on what is already predicted well. */
export const categoricalFocalCrossentropy: Loss<entropy.FocalOptions> = defineLoss(
  "categoricalFocalCrossentropy",
  entropy.categoricalFocal,
);

/**
 * For labels that are class numbers.
 *
 * @example
 * ```ts
 * const loss = tf.losses.sparseCategoricalCrossentropy.with({ fromLogits: true });
 * loss([1], [[0, 0]]).item(); // 0.693
 * ```
 */
export const sparseCategoricalCrossentropy: Loss<entropy.SparseCrossentropyOptions> = defineLoss(
  "sparseCategoricalCrossentropy",
  entropy.sparseCategorical,
);

/** For class numbers of which some are wrong. The predictions are probabilities. */
export const categoricalGeneralizedCrossEntropy: Loss<entropy.GeneralizedOptions> = defineLoss(
  "categoricalGeneralizedCrossEntropy",
  entropy.generalized,
);

/** The Kullback-Leibler divergence of the predicted probabilities from the labels'. */
export const klDivergence: Loss = defineLoss("klDivergence", entropy.klDivergence);

/** For labels `[batch, length]` that are not aligned with logits `[batch, time, classes]`. Class 0 is the blank, and pads. */
export const ctc: Loss = defineLoss("ctc", entropy.ctc);

/** How far each prediction falls short of a margin of 1. Labels are -1 and 1, or 0 and 1. */
export const hinge: Loss = defineLoss("hinge", margin.hinge);

/** The hinge loss, squared. */
export const squaredHinge: Loss = defineLoss("squaredHinge", margin.squaredHinge);

/** How far the class of a one-hot label falls short of leading the others by 1. */
export const categoricalHinge: Loss = defineLoss("categoricalHinge", margin.categoricalHinge);

/** Draws the batch's embeddings of one class together, and others apart. Each must have length 1. */
export const circle: Loss<margin.CircleOptions> = defineLoss("circle", margin.circle);

/** One less the Dice overlap of the labelled and the predicted region. */
export const dice: Loss<overlap.DiceOptions> = defineLoss("dice", overlap.dice);

/** The Dice loss, with a weight for each kind of mistake. */
export const tversky: Loss<overlap.TverskyOptions> = defineLoss("tversky", overlap.tversky);
