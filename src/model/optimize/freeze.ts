/** From one signature of a SavedModel to a GraphDef that needs nothing else. */

import { invalid, restate } from "../../../ffi/error.ts";
import type { GraphDef, NodeDef } from "../../../meta/protos/mod.ts";
import { show } from "../../../meta/show.ts";
import { checkOptions } from "../../base/options.ts";
import type { Graph } from "../../graph/graph.ts";
import { constNode, withNodes } from "../../graphdef/edit.ts";
import { inlineCalls } from "../../graphdef/inline.ts";
import { libraryOf, uniqueNamesFor } from "../../graphdef/nodes.ts";
import { needed } from "../../graphdef/order.ts";
import { simplify } from "../../graphdef/passes/simplify.ts";
import { loadSavedModel } from "../formats/saved_model/load.ts";
import { Model, partsOf } from "../model.ts";
import { DEFAULT_SIGNATURE, noSuchSignature, type Wiring } from "../signature.ts";
import { toGraph } from "./graph_like.ts";
import { keepingInputs, withOutputShapes, withPorts } from "./ports.ts";
import { snapshotOf } from "./snapshot.ts";
import { filledTable, TABLE, withResourceTables } from "./tables.ts";
import { type Frozen, readAsValues, refusal } from "./variables.ts";

/** The options of `freeze`. */
export interface FreezeOptions {
  /** By default `serving_default`, or the only one. */
  signature?: string;
  /** The MetaGraph to load, where a path is given. */
  tags?: string | readonly string[];
}

const ATTEMPT = "freeze the model";
const VARIABLE = /^(VarHandleOp|VariableV2|Variable)$/;

/**
 * Makes one self-contained graph of a signature: calls are inlined, variables become constants, and tables fill
 * themselves. Its inputs and outputs have the signature's names. A loaded model is frozen as it is now.
 *
 * @example
 * ```ts
 * using graph = tf.optimize.freeze("models/mnist");
 * tf.fs.write("mnist.pb", graph.toBytes());
 * ```
 */
export function freeze(model: Model | string | URL, options: FreezeOptions = {}): Graph {
  checkOptions(ATTEMPT, options, ["signature", "tags"]);
  const { signature, tags } = options;
  if (model instanceof Model) {
    if (tags !== undefined)
      throw invalid(`Cannot ${ATTEMPT}: it is loaded already. Give tags to loadSavedModel`);
    return toGraph(frozenGraph(model, chooseWiring(model, signature)));
  }
  using loaded = loadSavedModel(model, { tags });
  return freeze(loaded, { signature });
}

function chooseWiring(model: Model, asked: string | undefined): Wiring {
  const { wirings } = partsOf(model);
  const name = asked ?? (wirings.length === 1 ? wirings[0]!.name : DEFAULT_SIGNATURE);
  const wiring = wirings.find((wiring) => wiring.name === name);
  if (wiring) return wiring;
  throw restate(noSuchSignature(asked, Object.keys(model.signatures)), ATTEMPT);
}

function frozenGraph(model: Model, wiring: Wiring): GraphDef {
  const attempt = `freeze the signature ${show(wiring.name)}`;
  const snapshot = snapshotOf(model);
  const { graph, assets } = snapshot.layout;
  const library = libraryOf(graph.library?.function);
  const { nodes: wired, names, originalName } = withPorts(graph.node, wiring);
  const roots = [...names.inputs, ...names.outputs];
  const inlined = needed(inlineCalls(wired, library, ATTEMPT), roots);

  const outer = new Set(wired.map(({ name }) => name));
  const original = (node: NodeDef) => {
    if (outer.has(node.name)) return { ...node, name: originalName(node.name) };
    throw refusal({ attempt }, `it makes state of its own, with ${node.op}`);
  };
  const asset = inlined.find(({ name }) => !roots.includes(name) && assets.has(originalName(name)));
  if (asset) throw refusal({ attempt }, `it reads the asset ${assets.get(originalName(asset.name))}`);

  const variables = inlined.filter(({ op }) => VARIABLE.test(op));
  const values = snapshot.variables(variables.map(original));
  const frozen = new Map(
    variables.map(({ name, op }, i): [string, Frozen] => [
      name,
      { name: originalName(name), value: values[i]!, isRef: op !== "VarHandleOp" },
    ]),
  );
  const taken = uniqueNamesFor(inlined);
  const constant = readAsValues(inlined, frozen, { attempt, library }).flatMap((node) => {
    if (frozen.has(node.name)) return constNode(node.name, frozen.get(node.name)!.value);
    if (TABLE.test(node.op))
      return filledTable(withResourceTables(node), snapshot.table(original(node)), taken);
    if (snapshot.isInitialized(originalName(node.name), node.op))
      throw refusal({ attempt }, `its ${node.op} is filled when the model loads`);
    return withResourceTables(node);
  });
  if (wiring.outputs.length === 0) throw invalid(`Cannot ${attempt}: it has no outputs`);

  const shapes = new Map(wiring.outputs.map(({ shape }, i) => [names.outputs[i]!, shape]));
  const nodes = withOutputShapes(keepingInputs(simplify(constant, roots), names), shapes);
  return withNodes(graph, nodes, [...library.values()]);
}
