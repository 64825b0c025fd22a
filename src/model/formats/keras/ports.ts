/** The inputs and outputs of a model: their names, and what its inputs take. */

import { checkPartialShape } from "../../../../meta/attrs.ts";
import { DTYPES, type DType, isDType } from "../../../../meta/dtypes.ts";
import type { PartialShape } from "../../../../meta/op_def.ts";
import { show, showShape } from "../../../../meta/show.ts";
import { UniqueNames } from "../../../graphdef/unique_names.ts";
import { refuse } from "../../../library/define.ts";
import { raw } from "../../../ops/raw.ts";
import { asTensor, compatibleShapes } from "../../../tensor/convert.ts";
import { Operand } from "../../../tensor/operand.ts";
import { partialShapeOf, type Tensor } from "../../../tensor/tensor.ts";
import { isFields, keyedLeaves, leaves, malformed, type Nest, type TensorRef } from "./config/values.ts";
import type { LayerGraph } from "./graph.ts";
import { policyOf } from "./layers/options.ts";

export interface Port {
  readonly name: string;
  readonly dtype: DType;
  readonly shape: PartialShape;
}

/** In the order of the leaves: each by its dict keys, or else by its layer's name. */
export function portNames(refs: Nest<TensorRef>): string[] {
  const names = new UniqueNames();
  return keyedLeaves(refs).map(([keys, ref]) => names.claim(keys.join("/") || (ref as TensorRef).layer));
}

export function inputPorts(graph: LayerGraph): Port[] {
  const names = portNames(graph.inputs);
  return leaves(graph.inputs).map((ref, i) => {
    const { config } = graph.unitOf(ref).spec;
    if (config.ragged) refuse(`its input ${show(ref.layer)} is ragged, which is not supported`);
    const policy = policyOf(config.dtype) ?? "float32";
    const dtype = policy.startsWith("mixed_") ? "float32" : policy;
    const wrong = (problem: string) => malformed(`the shape of ${show(ref.layer)} ${problem}`);
    if (!isDType(dtype) || DTYPES[dtype].kind === "opaque")
      malformed(`${show(ref.layer)} has the dtype ${show(dtype)}`);
    const shape = checkPartialShape(config.batch_shape ?? config.batch_input_shape ?? null, wrong);
    return { name: names[i]!, dtype, shape };
  });
}

/** A value for each port, from one value, an array in order, or an object by name. */
export function byPort(given: unknown, ports: readonly Port[]): unknown[] {
  const names = ports.map(({ name }) => name);
  const takes = `It takes ${names.map(show).join(", ")}`;
  if (isFields(given)) {
    const named = new Map(flattened(given));
    const unknown = [...named.keys()].find((name) => !names.includes(name));
    if (unknown !== undefined) refuse(`it has no input ${show(unknown)}. ${takes}`);
    return names.map((name) => named.get(name) ?? refuse(`its input ${show(name)} is missing`));
  }
  if (ports.length === 1)
    return [Array.isArray(given) && given.length === 1 && given[0] instanceof Operand ? given[0] : given];
  if (Array.isArray(given) && given.length === ports.length) return given;
  return refuse(
    `it has ${ports.length} inputs, and was given ${show(given)}. ${takes}, in an array or by name`,
  );
}

const flattened = (fields: object, prefix = ""): [string, unknown][] =>
  Object.entries(fields).flatMap(([key, value]) =>
    isFields(value) ? flattened(value, `${prefix}${key}/`) : [[prefix + key, value]],
  );

/** As in Keras, numbers are cast, and a last axis of size 1 is added or dropped. Call it inside a `tidy`. */
export function conform(given: unknown, { name, dtype, shape }: Port): Tensor {
  let x = asTensor(given, `read the input ${show(name)}`, dtype);
  if (x.dtype !== dtype) {
    if (x.dtype === "string" || dtype === "string")
      refuse(`its input ${show(name)} is ${x.dtype}, and must be ${dtype}`);
    x = raw.Cast(x, { DstT: dtype });
  }
  const found = partialShapeOf(x);
  if (!shape) return x;
  if (found?.length === shape.length + 1 && found.at(-1) === 1) x = raw.Squeeze(x, { squeeze_dims: [-1] });
  if (found?.length === shape.length - 1 && shape.at(-1) === 1) x = raw.ExpandDims(x, -1);
  const wanted = shape.map((size, axis) => (axis === 0 ? -1 : size));
  if (!compatibleShapes(partialShapeOf(x), wanted))
    refuse(`its input ${show(name)} has shape ${showShape(found)}, and must have ${showShape(wanted)}`);
  // Layers may need the sizes that a trace leaves open.
  const isSettled = partialShapeOf(x)?.every((size, axis) => size >= 0 || wanted[axis]! < 0);
  return isSettled ? x : raw.EnsureShape(x, { shape: wanted });
}
