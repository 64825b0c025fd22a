/** Counts a model's parameters from its files. */

import { DTYPES, dtypeOfCode } from "../../../meta/dtypes.ts";
import { shapeFromProto } from "../../graphdef/shapes.ts";
import type { ModelInfo } from "../../model/inspect.ts";
import { nodeLists } from "./model_nodes.ts";

export interface ParameterCounts {
  readonly total: number;
  readonly trainable: number;
}

const product = (sizes: readonly (number | null)[]) => sizes.reduce<number>((n, size) => n * (size ?? 0), 1);
const sum = (counts: readonly number[]) => counts.reduce((a, b) => a + b, 0);

/** The elements of a SavedModel's variables, or of a frozen graph's float and 8-bit constants, scalars apart. */
export function countParameters(info: ModelInfo): ParameterCounts {
  const { kind, variables } = info;
  if (kind === "saved_model") {
    const count = (some: typeof variables) => sum(some.map(({ shape }) => (shape ? product(shape) : 0)));
    return { total: count(variables), trainable: count(variables.filter(({ trainable }) => trainable)) };
  }
  const counts = nodeLists(info)
    .flat()
    .map(({ op, attr }) => {
      const value = op === "Const" ? attr.value?.tensor : undefined;
      const dtype = value && dtypeOfCode(value.dtype);
      const sizes = shapeFromProto(value?.tensor_shape) ?? [];
      const isWeight =
        dtype && sizes.length > 0 && (DTYPES[dtype].kind === "float" || dtype.endsWith("int8"));
      return isWeight ? product(sizes) : 0;
    });
  return { total: sum(counts), trainable: 0 };
}
