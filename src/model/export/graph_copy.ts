/** For a model that was not stored as a graph: the graph that `saveModel` would write, with no files. */
import { encode } from "../../../meta/protos/mod.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import { tidy } from "../../tensor/scope.ts";
import { INIT_OP, readSignatures } from "../formats/saved_model/signature_def.ts";
import { loadGraph } from "../graph/load_graph.ts";
import { type GraphOutline, outlineGraph } from "../graph_outline.ts";
import { viewOf } from "../message_view.ts";
import type { Model, ModelInputs } from "../model.ts";
import type { ModelSignature } from "../signature.ts";
import { Contents } from "./contents.ts";
import { ServingGraph } from "./serving_graph.ts";
import type { SignatureSpec } from "./signatures.ts";

/** A graph, and the ways into it. */
export interface ExportedGraph {
  readonly outline: GraphOutline;
  readonly signatures: readonly ModelSignature[];
}

/** It holds none of the variables' values. */
export function exportedGraph(model: Model): ExportedGraph {
  return exporting(model, (graph) => graph);
}

/** A model that a session runs, with the state that this one has now. */
export function graphCopy(model: Model): Model {
  return exporting(model, ({ outline, signatures }, serving, { variables, assets }) => {
    const { signature_def, saver_def } = serving.metaGraph;
    const values = variables.map(({ handle, contents: { dtype } }, i) => [
      serving.restored[i]!,
      raw.ReadVariableOp(handle, { dtype }),
    ]);
    const source = {
      file: "the model's graph",
      outline,
      initializers: [signature_def![INIT_OP]!.outputs![INIT_OP]!.name!],
      assets: new Map(assets.map((part) => [serving.nodeNameOf(part), part.path])),
    };
    return loadGraph(source, {
      options: {},
      signatures: () => signatures,
      restore(session) {
        if (saver_def) session.run([], Object.fromEntries(values), { targets: [saver_def.restore_op_name!] });
      },
    });
  });
}

function exporting<T>(
  model: Model,
  use: (graph: ExportedGraph, serving: ServingGraph, contents: Contents) => T,
): T {
  const specs = Object.entries(model.signatures).map(([signature, { inputs }]): [string, SignatureSpec] => [
    signature,
    { fn: (named: ModelInputs) => model.run(named, { signature }), inputs, arguments: "named" },
  ]);
  let result: T | undefined;
  const build = () => {
    using contents = new Contents();
    contents.addSignatures(Object.fromEntries(specs), () => {
      for (const [name, variable] of model.namedVariables()) contents.add(variable.handle, name);
    });
    using serving = new ServingGraph(contents);
    const metaGraph = viewOf("MetaGraphDef", encode("MetaGraphDef", serving.metaGraph));
    const outline = outlineGraph(metaGraph.last("graph_def"));
    const signatures = readSignatures(metaGraph.map("signature_def"), outline);
    result = use({ outline, signatures }, serving, contents);
  };
  eagerly(() => tidy(build));
  return result!;
}
