/** The guards that a table cannot express. */
import { DTYPES, type DType } from "../../../meta/dtypes.ts";
import { atLeast, filled, single } from "./rules.ts";
import { type Guard, inputsNamed, NEVER, refuse, say, wrongShape } from "./site.ts";
import { atMost, both, either, equal, less, not, plus } from "./values.ts";

export const stepsExist: Guard = (site, [length, x]) => {
  const [steps, most] = [length!.at(0), x!.dim(0)];
  site.unless(either(not(equal(length!.size, 1)), both(atMost(0, steps), atMost(steps, most))))?.(
    say`seq_len_max is ${steps}, and must be from 0 to ${most}, the steps in x`,
  );
};

/** It is the shape function that aborts, so only in a graph. */
export const batchDimsExist: Guard = (site, [, indices]) => {
  const count = site.call.attrs.batch_dims as number;
  if (count === 0) return;
  site.unless(atMost(Math.abs(count), indices!.rank))?.(
    wrongShape("indices", indices!, `at least the ${Math.abs(count)} axes of batch_dims`),
  );
};

export const hasChannels: Guard = (site, [inputs]) => {
  site.unless(less(0, inputs!.rank))?.("inputs is a scalar, and must have an axis of channels");
};

export const featuresAreBatched: Guard = (site, inputs) => {
  for (const feature of inputsNamed(site, inputs, "bucketized_features"))
    site.unless(less(0, feature.rank))?.(wrongShape("bucketized_features", feature, "an axis of examples"));
};

/** An image's last three axes are its height, width and channels. */
export function hasPixels(at: number): Guard {
  return (site, inputs) => {
    const image = inputs[at]!;
    const isEmpty = either(equal(image.dim(-3), 0), equal(image.dim(-2), 0));
    site.unless(not(isEmpty))?.(wrongShape(site.call.def.inputs[at]!.name, image, "at least one pixel"));
  };
}

export const hasFrames: Guard = (site, inputs) => {
  const clips = inputs[3]!;
  site.unless(either(equal(clips.rank, 2), equal(clips.rank, 3)))?.(
    wrongShape("tensor", clips, "rank 2 or 3"),
  );
};

/** For an op that kills the process whenever its kernel runs. */
export function never(problem: string): Guard {
  return (site) => site.unless(NEVER)?.(problem);
}

/** No assertion can come first, as TensorFlow runs it while it folds constants. */
export const unusable: Guard = (site) =>
  refuse(site, "it has a meaning only among XLA's replicas, and TensorFlow crashes on it here");

/** In a graph, oneDNN takes this mode over. Eager calls are checked by TensorFlow's own kernel. */
export const scaledRange: Guard = (site, inputs) => {
  const { mode, axis } = site.call.attrs;
  if (mode !== "SCALED" || inputs[0]!.identity) return;
  filled("input")(site, inputs);
  if (axis === -1) for (const name of ["min_range", "max_range"]) single(name)(site, inputs);
};

export const int64Splits: Guard = (site) => {
  if (site.call.attrs.Tsplits === "int32")
    refuse(site, "TensorFlow's kernel aborts when Tsplits is int32. Use int64, and cast");
};

const REAL_PARTS: Partial<Record<DType, DType>> = { complex64: "float32", complex128: "float64" };

export const realThreshold: Guard = (site) => {
  const { T, Treal } = site.call.attrs as Record<string, DType>;
  const real = REAL_PARTS[T!] ?? T;
  if (Treal !== real) refuse(site, `thresh is ${Treal}, and must be ${real} for ${T} values`);
};

export const scalarRange: Guard = (site, inputs) => {
  if (site.call.attrs.range_given !== true || site.call.attrs.axis !== -1) return;
  for (const name of ["input_min", "input_max"]) single(name)(site, inputs);
};

export const hasClasses: Guard = (site, [logits]) => {
  site.unless(not(equal(logits!.dim(2), 0)))?.(wrongShape("inputs", logits!, "at least one class"));
};

/** An empty signal is never transformed, so any length will do for it. */
export const hasFftLength: Guard = (site, [signal, lengths]) => {
  site.unless(either(not(equal(lengths!.at(-1), 0)), equal(signal!.size, 0)))?.(
    "fft_length ends in 0, and must end in at least 1",
  );
};

/** `updates` has an axis for each of those that `indices` has before its last. */
export function updatesCoverIndices(indicesAt: number): Guard {
  return (site, inputs) => {
    const [least, updates] = [plus(inputs[indicesAt]!.rank, -1), inputs[indicesAt + 1]!];
    site.unless(atMost(least, updates.rank))?.(wrongShape("updates", updates, say`rank ${least} or more`));
  };
}

export const evenRounds: Guard = (site) => {
  const rounds = site.call.attrs.rounds as number;
  if (rounds % 2 === 1) refuse(site, `rounds is ${rounds}, and must be even`);
};

export const stepsHaveValues: Guard = (site) => {
  if ((site.call.attrs.feature_list_dense_shapes as (number[] | null)[]).some((shape) => shape?.includes(0)))
    refuse(site, "feature_list_dense_shapes has a size of 0, and a step must have at least one value");
};

export const int32Shape: Guard = (site) => {
  if (site.call.attrs.S === "int64")
    refuse(site, "TensorFlow's kernel aborts when shape is int64. Use int32");
};

export const axesCountFromZero: Guard = (site, [, perm]) => {
  if (perm!.isCounts()) return;
  const { least } = perm!;
  site.unless(atMost(0, least))?.(say`perm has the value ${least}. Count its axes from 0, not from the end`);
};

const indexFromZero = atLeast("index", 0);

/** The kernel checks the index unless it may grow the list, so most loops need no assertion. */
export const listIndex: Guard = (site, inputs) => {
  if (site.call.attrs.resize_if_index_out_of_bounds || inputs[1]!.elements()) indexFromZero(site, inputs);
};

/** An export takes its dtypes on trust, but a lookup checks them before all else. */
export const tableMatches: Guard = (site, [table]) => {
  const { Tkeys, Tvalues } = site.call.attrs as Record<string, DType>;
  const failure = site.failureOf("LookupTableFindV2", [table!, { empty: Tkeys! }, { empty: Tvalues! }]);
  const held = table!.contents();
  if (
    failure?.includes("Signature mismatch") ||
    (held?.keys && (held.keys !== Tkeys || held.dtype !== Tvalues))
  )
    refuse(site, `the table does not map ${Tkeys} to ${Tvalues}, as Tkeys and Tvalues say`);
};

/** The kernel draws until a sample passes a test, which none does at such a rate. */
export const ratesAreNumbers: Guard = (site, inputs) => {
  const rates = inputs.at(-1)!;
  const missing = DTYPES[rates.dtype].kind === "float" && site.ask("IsNan", [rates]);
  if (missing) site.unless(less(missing.most, 1))?.("a rate is NaN");
};

/** Beyond 2 x 2, the kernel takes square roots until the matrix is near the identity, which these never are. */
export const hasLogarithm: Guard = (site, [matrix]) => {
  const logDeterminant = site.ask("LogMatrixDeterminant", [matrix!], {}, 1);
  const Tout = REAL_PARTS[matrix!.dtype];
  const real = logDeterminant && site.ask("Real", [logDeterminant], { Tout });
  const finite = real && site.ask("IsFinite", [real]);
  if (!finite) return;
  site.unless(either(atMost(matrix!.dim(-1), 2), less(0, finite.least)))?.(
    "input is singular or not finite, and so has no logarithm",
  );
};
