import { show } from "../../../meta/show.ts";
import { checkInteger } from "../../base/options.ts";
import { checkNumber } from "../../base/ranges.ts";
import { raw } from "../../ops/raw.ts";
import { isRecord } from "../../tensor/structure.ts";
import { partialShapeOf, Tensor } from "../../tensor/tensor.ts";
import type { Task } from "./task.ts";

/** The weights are kept in a table with an entry for each class. */
const LAST_CLASS = 2 ** 24;

/** Gives the weight of each label. Call it inside a `tidy`. */
export type ClassWeigher = (labels: unknown, predictions: unknown) => Tensor;

export function classWeigher(task: Task, given: unknown): ClassWeigher {
  const { attempt } = task;
  if (!isRecord(given) && !Array.isArray(given))
    throw task.error(`classWeight must be an object such as { 0: 1, 1: 5 }, not ${show(given)}`);
  const entries = Object.entries(given).map(([key, weight]) => ({
    label: checkInteger(attempt, "a class in classWeight", /^\d+$/.test(key) ? +key : key, [0, LAST_CLASS]),
    weight: checkNumber(attempt, `classWeight[${key}]`, weight, "of at least 0"),
  }));
  // The last entry is for all the classes that are not listed.
  const unlisted = entries.reduce((most, { label }) => Math.max(most, label + 1), 0);
  const table = new Float64Array(unlisted + 1).fill(1);
  for (const { label, weight } of entries) table[label] = weight;

  return (labels, predictions) => {
    if (!(labels instanceof Tensor && predictions instanceof Tensor) || labels.dtype === "string")
      throw task.error("classWeight needs one dense output, with numbers for labels. Give sample weights");
    const classes = classesOf(labels, predictions);
    return raw.GatherV2(table, raw.SelectV2(classes.less(0), unlisted, classes.minimum(unlisted)), 0);
  };
}

/** Labels with an entry for each of several scores are one-hot. */
function classesOf(labels: Tensor, predictions: Tensor): Tensor {
  const shape = partialShapeOf(predictions) ?? [];
  const numbers = labels.cast("float32");
  const isOneHot = shape.length > 1 && labels.rank === shape.length && partialShapeOf(labels)!.at(-1) !== 1;
  return raw.Cast(isOneHot ? numbers.argMax(-1) : raw.Round(numbers), { DstT: "int32" });
}
