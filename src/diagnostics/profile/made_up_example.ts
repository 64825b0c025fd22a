/** A serialized Example that a model's parsing nodes accept. */

import { dtypeOfCode } from "../../../meta/dtypes.ts";
import { encode } from "../../../meta/protos/mod.ts";
import type { NodeDef } from "../../../meta/protos/types.ts";
import { decodeTensorProto } from "../../../meta/tensor_proto.ts";
import { shapeFromProto } from "../../graphdef/shapes.ts";
import { producerOf } from "../../graphdef/tensor_names.ts";
import { encodeExample } from "../../io/records/example.ts";
import type { ModelInfo } from "../../model/inspect.ts";
import { elementCount } from "../../tensor/values.ts";
import { nodeLists } from "./model_nodes.ts";

type Value = string | bigint | number;

const PARSERS = ["ParseExample", "ParseExampleV2"];

/** It has every dense feature, as only those can be required. `undefined` for a model that parses none. */
export function madeUpExample(info: ModelInfo): Uint8Array | undefined {
  if (!PARSERS.some((op) => op in info.ops)) return undefined;
  const features = nodeLists(info).flatMap((nodes) =>
    nodes.filter(({ op }) => PARSERS.includes(op)).flatMap((parser) => denseFeatures(parser, nodes)),
  );
  return encodeExample(Object.fromEntries(features));
}

function denseFeatures({ op, input, attr }: NodeDef, nodes: readonly NodeDef[]): [string, Value[]][] {
  const types = attr.Tdense?.list?.type ?? [];
  // ParseExample has an input for each key, after its sparse keys. V2 has one for them all.
  const first = 2 + Number(attr.Nsparse?.i ?? 0);
  const keyInputs = op === "ParseExample" ? input.slice(first, first + types.length) : input.slice(3, 4);
  const keys = keyInputs.flatMap((ref) => stringsOf(nodes.find(({ name }) => name === producerOf(ref))));
  return keys.map((key, i) => {
    const dtype = dtypeOfCode(types[i] ?? 0);
    const length = Math.abs(elementCount(shapeFromProto(attr.dense_shapes?.list?.shape[i]) ?? []));
    return [key, new Array<Value>(length).fill(dtype === "string" ? "the" : dtype === "int64" ? 1n : 0.5)];
  });
}

function stringsOf(constant: NodeDef | undefined): string[] {
  const proto = constant?.attr.value?.tensor;
  const content = proto && decodeTensorProto(encode("TensorProto", proto)).content;
  return Array.isArray(content) ? content.map((bytes) => new TextDecoder().decode(bytes)) : [];
}
