/** Kernels that only give data another shape. They run no op. */
import type * as js from "@tensorflow/tfjs-core";
import { cannot } from "../../../ffi/error.ts";
import { elementCount } from "../../tensor/values.ts";
import { axesOf } from "./kernel.ts";

export type View = (shape: number[], attrs: never) => number[];

export const VIEWS: Record<string, View> = {
  Identity: (shape) => shape,
  ExpandDims: (shape, { dim }: js.ExpandDimsAttrs) =>
    shape.toSpliced(axesOf({ shape: [...shape, 1] }, dim)[0]!, 0, 1),
  Reshape(old, { shape }: js.ReshapeAttrs) {
    const size = elementCount(old);
    const open = shape.indexOf(-1);
    const result = [...shape];
    if (open >= 0) result[open] = size / -elementCount(result);
    if (result.every((each) => Number.isInteger(each) && each >= 0) && elementCount(result) === size)
      return result;
    throw cannot(`reshape [${old.join(", ")}]`, `[${shape.join(", ")}] does not fit ${size} elements`);
  },
};
