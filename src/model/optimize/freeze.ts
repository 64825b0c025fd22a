/** From one signature of a model to a GraphDef that needs nothing else. */

import { cannot } from "../../../ffi/error.ts";
import type { GraphDef } from "../../../meta/protos/mod.ts";
import { show } from "../../../meta/show.ts";
import { checkOptions } from "../../base/options.ts";
import type { Graph } from "../../graph/graph.ts";
import { withNodes } from "../../graphdef/edit.ts";
import { inlineCalls } from "../../graphdef/inline.ts";
import { needed } from "../../graphdef/order.ts";
import { simplify } from "../../graphdef/passes/simplify.ts";
import { graphCopy } from "../export/graph_copy.ts";
import { loadModel } from "../load.ts";
import { Model, type ModelParts, partsOf } from "../model.ts";
import { Layout } from "../run/live/layout.ts";
import { LiveRunner } from "../run/live/runner.ts";
import type { SessionRunner } from "../run/session_runner.ts";
import { findSignature, type ModelSignature } from "../signature.ts";
import { toGraph } from "./graph_like.ts";
import { keepingInputs, withOutputShapes, withPorts } from "./ports.ts";
import { Snapshot } from "./snapshot.ts";
import { Freezer } from "./state.ts";
import { refusal } from "./variables.ts";

/** The options of `freeze`. */
export interface FreezeOptions {
  /** By default `serving_default`, or the only one. */
  signature?: string;
  /** The MetaGraph to load, where a path is given. */
  tags?: string | readonly string[];
}

const ATTEMPT = "freeze the model";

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
    if (tags !== undefined) throw cannot(ATTEMPT, "it is loaded already. Give tags to loadSavedModel");
    using copy = partsOf(model).graph ? undefined : graphCopy(model);
    const parts = partsOf(copy ?? model);
    return toGraph(frozenGraph(parts, findSignature(parts.signatures, signature, ATTEMPT)));
  }
  using loaded = loadModel(model, { tags });
  return freeze(loaded, { signature });
}

function frozenGraph(parts: ModelParts, signature: ModelSignature): GraphDef {
  const attempt = `freeze the signature ${show(signature.name)}`;
  const [runner, source] = [parts.runner, parts.graph!];
  const layout = runner instanceof LiveRunner ? runner.layout : new Layout(source);
  const snapshot = new Snapshot(runner as LiveRunner | SessionRunner);
  const freezer = new Freezer(attempt, { layout, snapshot, initializers: source.initializers });
  const { graph, assets } = layout;
  const { nodes: outer, names, originalName } = withPorts(graph.node, signature);
  const roots = [...names.inputs, ...names.outputs];
  const inlined = needed(inlineCalls(outer, freezer.library, ATTEMPT), roots);

  const asset = inlined.find(({ name }) => !roots.includes(name) && assets.has(originalName(name)));
  if (asset) throw refusal(freezer, `it reads the asset ${assets.get(originalName(asset.name))}`);
  const savedNames = new Map(outer.map(({ name }) => [name, originalName(name)]));
  const stateless = freezer.withoutState(inlined, new Map(), (name) => savedNames.get(name));
  if (signature.outputs.length === 0) throw cannot(attempt, "it has no outputs");

  const shapes = new Map(signature.outputs.map(({ shape }, i) => [names.outputs[i]!, shape]));
  const nodes = withOutputShapes(keepingInputs(simplify(stateless, roots), names), shapes);
  return withNodes(graph, nodes, [...freezer.library.values()]);
}
