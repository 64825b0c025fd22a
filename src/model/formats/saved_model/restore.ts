/** Gives a SavedModel's variables their values: by its SaverDef, and from the checkpoint where that misses some. */
import { decode, type VariableDef } from "../../../../meta/protos/mod.ts";
import { stateOf } from "../../../graph/graph.ts";
import type { Operation } from "../../../graph/operation.ts";
import type { Session } from "../../../graph/session/session.ts";
import { isControl, producerOf } from "../../../graphdef/tensor_names.ts";
import { type CheckpointReader, readCheckpoint } from "../../../io/checkpoint/reader.ts";
import { withLiteralPrefix } from "../../../io/checkpoint/restore.ts";
import { raw } from "../../../ops/raw.ts";
import { tidy } from "../../../tensor/scope.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { GraphLoading } from "../../graph/load_graph.ts";
import { dependenciesIn, type NodeOutline, variableNodes } from "../../graph_outline.ts";
import { viewOf } from "../../message_view.ts";
import { blaming } from "../../read_message.ts";
import type { MetaGraph } from "./meta_graph.ts";
import { plainRestores, type Restore } from "./restore_function.ts";
import { checkpointOf, restoreFailure } from "./variable_files.ts";

/** The parts of a load that depend on the checkpoint. */
export function restoring(metaGraph: MetaGraph): Pick<GraphLoading, "unused" | "restore"> {
  const { saver, objects } = metaGraph;
  const plain = blaming(metaGraph.file, () => plainRestores(metaGraph));
  const restoreOp = producerOf(saver?.restore_op_name ?? "");
  // TF2 saves by one call too, and these two functions are among a model's largest.
  const saveOp = saver && objects.length > 0 ? [producerOf(saver.save_tensor_name)] : [];
  return {
    unused: [...saveOp, ...(plain ? [restoreOp] : [])],
    restore(session, assets) {
      const { prefix, shards } = checkpointOf(metaGraph);
      try {
        const restores = [...(plain ?? []), ...missedBySaver(metaGraph)];
        withLiteralPrefix(prefix, shards, (literal) => {
          const targets = addRestores(session, literal, restores);
          if (restoreOp && !plain)
            session.run(
              [],
              { ...assets, [saver!.filename_tensor_name]: literal },
              { targets: [restoreOp, ...targets] },
            );
          else if (targets.length > 0) session.run([], {}, { targets });
        });
      } catch (error) {
        throw restoreFailure(metaGraph, error);
      }
    },
  };
}

/** The key in a TF2 checkpoint of each object's value, by the object's id. */
export function checkpointKeys(reader: CheckpointReader): (string | undefined)[] {
  using saved = reader.get("_CHECKPOINTABLE_OBJECT_GRAPH");
  return decode("TrackableObjectGraph", saved.byteStrings()[0]!).nodes.map(
    ({ attributes }) => attributes.find(({ name }) => name === "VARIABLE_VALUE")?.checkpoint_key,
  );
}

/** Keras 3's SaverDef restores copies of its weights, and a TF1 Hub module has none. */
function missedBySaver(metaGraph: MetaGraph): Restore[] {
  const { graph, saver, objects } = metaGraph;
  const restored = dependenciesIn(graph)(saver ? [saver.restore_op_name] : []);
  const missed = new Map(
    variableNodes(graph).flatMap((node) => (restored.has(node) ? [] : [[node.name, node]])),
  );
  if (missed.size === 0 || (saver && objects.length === 0)) return [];
  const ids = objects.length > 0 ? capturedIds(metaGraph, missed) : undefined;
  if (ids?.size === 0) return [];

  using reader = readCheckpoint(checkpointOf(metaGraph).prefix);
  if (ids) {
    const keys = checkpointKeys(reader);
    return [...ids].flatMap(([node, id]) => (keys[id] ? { node, key: keys[id] } : []));
  }
  const defs = new Map(metaGraph.variablesIn("variables").map((def) => [producerOf(def.variable_name), def]));
  return [...missed.values()]
    .map((node) => ({ node, key: node.name, ...partitionOf(defs.get(node.name)) }))
    .filter(({ key }) => reader.has(key));
}

/** The object that each of some nodes stands for, going by the calls that capture them. */
function capturedIds(
  { graph, objects }: MetaGraph,
  nodes: Map<string, NodeOutline>,
): Map<NodeOutline, number> {
  const functions = viewOf("SavedObjectGraph", objects).map("concrete_functions");
  const ids = new Map<NodeOutline, number>();
  for (const call of graph.nodes) {
    const inputs = call.inputs().filter((input) => !isControl(input));
    const fn = inputs.some((input) => nodes.has(producerOf(input))) && functions.get(call.callee());
    const captured = fn ? decode("SavedConcreteFunction", fn.bytes).bound_inputs : [];
    for (const [i, id] of captured.entries()) {
      const node = nodes.get(producerOf(inputs.at(i - captured.length) ?? ""));
      if (node) ids.set(node, id);
    }
  }
  return ids;
}

function partitionOf(def: VariableDef | undefined): Partial<Restore> {
  if (!def?.save_slice_info_def?.full_name) return {};
  const { full_name, full_shape, var_offset, var_shape } = def.save_slice_info_def;
  const extents = var_offset.map((offset, axis) => `${offset},${var_shape[axis]}`);
  return { key: producerOf(full_name), slice: `${full_shape.join(" ")} ${extents.join(":")}` };
}

function addRestores({ graph }: Session, prefix: string, restores: readonly Restore[]): Operation[] {
  if (restores.length === 0) return [];
  const add = () => {
    const values = raw.RestoreV2(
      prefix,
      restores.map(({ key }) => key),
      restores.map(({ slice = "" }) => slice),
      { dtypes: restores.map(({ node }) => node.dtypeAttr("dtype")!) },
    ) as unknown as Tensor[];
    return restores.map(({ node }, i) => {
      const name = stateOf(graph).uniqueName("restore");
      const assign = node.op === "VarHandleOp" ? raw.AssignVariableOp : raw.Assign;
      assign(graph.tensor(node.name), values[i]!, { name });
      return name;
    });
  };
  return graph.build(() => tidy(add)).map((name) => graph.operation(name));
}
