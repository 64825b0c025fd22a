/** The variables that a model declares. */
import { type DType, dtypeOfCode } from "../../../../meta/dtypes.ts";
import { decode, type SavedObjectGraph, type SavedVariable } from "../../../../meta/protos/mod.ts";
import { shapeFromProto } from "../../../graphdef/shapes.ts";
import { producerOf } from "../../../graphdef/tensor_names.ts";
import { type GraphOutline, variableNodes } from "../../graph_outline.ts";
import { publicShape, type SignatureTensor } from "../../signature.ts";
import type { MetaGraph } from "./meta_graph.ts";

/** A variable of a model that is not loaded. */
export interface VariableInfo {
  /** Such as "conv1/kernel". */
  readonly name: string;
  readonly dtype: DType;
  readonly shape: SignatureTensor["shape"];
  readonly trainable: boolean;
}

export function savedVariables(metaGraph: MetaGraph): VariableInfo[] {
  const objects = decode("SavedObjectGraph", metaGraph.objects);
  if (objects.nodes.length > 0)
    return variableIds(objects).map((id) => describe(objects.nodes[id]!.variable!));
  const trainable = metaGraph.variablesIn("trainable_variables");
  return graphVariables(metaGraph.graph, new Set(trainable.map((def) => producerOf(def.variable_name))));
}

/** The variables of a graph that has no objects: one from TF1. */
export function graphVariables(
  graph: GraphOutline,
  trainable: ReadonlySet<string> = new Set(),
): VariableInfo[] {
  return variableNodes(graph).map((node) => ({
    name: node.name,
    dtype: node.dtypeAttr("dtype") ?? "variant",
    shape: publicShape(node.shapeAttr("shape")),
    trainable: trainable.has(node.name),
  }));
}

/**
 * Where the variables are in `objects.nodes`. Keras 3 saves each weight a second time, under the same
 * "layer/weight" name, as an object that no function captures. Those copies are left out.
 */
export function variableIds(objects: SavedObjectGraph): number[] {
  const captured = new Set(Object.values(objects.concrete_functions).flatMap((fn) => fn.bound_inputs));
  const variables = objects.nodes.flatMap(({ variable }, id) =>
    variable ? [{ id, name: variable.name, key: JSON.stringify(describe(variable)) }] : [],
  );
  const seen = new Set(variables.filter(({ id }) => captured.has(id)).map(({ key }) => key));
  const ids: number[] = [];
  for (const { id, name, key } of variables) {
    if (captured.has(id) || !name.includes("/") || !seen.has(key)) ids.push(id);
    seen.add(key);
  }
  return ids;
}

function describe({ name, dtype, shape, trainable }: SavedVariable): VariableInfo {
  return {
    name,
    dtype: dtypeOfCode(dtype) ?? "variant",
    shape: publicShape(shapeFromProto(shape)),
    trainable,
  };
}
