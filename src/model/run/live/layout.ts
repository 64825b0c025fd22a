/** Where a model's state is in its graph, and which of its objects each part is. */
import { join } from "node:path";
import {
  type AssetFileDef,
  decode,
  type GraphDef,
  type NodeDef,
  type SavedObjectGraph,
} from "../../../../meta/protos/mod.ts";
import type { Graph } from "../../../graph/graph.ts";
import type { MetaGraph } from "../../formats/saved_model/meta_graph.ts";
import { byName, dataInputs, inOrder, producerOf } from "../../nodes.ts";

export class Layout {
  readonly graph: GraphDef;
  readonly nodes: ReadonlyMap<string, NodeDef>;
  /** Empty before TF2, and for a frozen graph. */
  readonly objects: SavedObjectGraph;
  /** The file behind each node that gives an asset's path. */
  readonly assets: Map<string, string> = new Map();
  /** The node of each object that a call in the graph captures, or that is a constant or an asset. */
  readonly objectNodes: Map<number, string> = new Map();
  /** What loading runs, one node for each table or asset. */
  readonly #initializers: readonly string[];

  constructor(graph: Graph, metaGraph: MetaGraph | undefined) {
    const saved = metaGraph && decode("MetaGraphDef", metaGraph.bytes);
    this.graph = saved?.graph_def ?? decode("GraphDef", graph.toBytes());
    this.nodes = byName(this.graph.node);
    this.objects = saved?.object_graph_def ?? decode("SavedObjectGraph", new Uint8Array());

    const collections = saved?.collection_def ?? {};
    const legacyAssets = collections.saved_model_assets?.any_list?.value.map(({ value }) =>
      decode("AssetFileDef", value),
    );
    const assets = saved?.asset_file_def.length ? saved.asset_file_def : (legacyAssets ?? []);
    this.#findAssets(assets, metaGraph?.folder ?? "");
    this.#findObjects(assets);
    const initOp =
      saved?.signature_def.__saved_model_init_op?.outputs.__saved_model_init_op?.name ??
      (collections.saved_model_main_op ?? collections.legacy_init_op)?.node_list?.value[0];
    this.#initializers = initOp ? this.#ungrouped(producerOf(initOp)) : [];
  }

  /** The nodes that fill a table when the model loads. */
  initializersOf(table: string): string[] {
    const uses = (name: string) =>
      inOrder(this.nodes, [name], () => false).some((node) => node.name === table);
    return this.#initializers.filter(uses);
  }

  #ungrouped(name: string): string[] {
    const node = this.nodes.get(name);
    return node?.op === "NoOp" ? node.input.flatMap((input) => this.#ungrouped(producerOf(input))) : [name];
  }

  /** TF2 assigns each path to a variable, and reads it from there. */
  #findAssets(assets: readonly AssetFileDef[], folder: string): void {
    for (const { tensor_info, filename } of assets)
      this.assets.set(producerOf(tensor_info?.name ?? ""), join(folder, "assets", filename));
    const holders = new Map<string, string>();
    for (const { op, input } of this.graph.node) {
      const path = op === "AssignVariableOp" && this.assets.get(producerOf(input[1]!));
      if (path) holders.set(producerOf(input[0]!), path);
    }
    for (const { name, op, input } of this.graph.node) {
      const path = op === "ReadVariableOp" && holders.get(producerOf(input[0]!));
      if (path) this.assets.set(name, path);
    }
  }

  #findObjects(assets: readonly AssetFileDef[]): void {
    for (const node of this.graph.node) {
      const captured =
        this.objects.concrete_functions[node.attr.f?.func?.name ?? node.op]?.bound_inputs ?? [];
      for (const [i, id] of captured.entries())
        this.objectNodes.set(id, producerOf(dataInputs(node).at(i - captured.length)!));
    }
    for (const [id, { constant, asset }] of this.objects.nodes.entries()) {
      const name = constant?.operation ?? (asset && assets[asset.asset_file_def_index]?.tensor_info?.name);
      if (name) this.objectNodes.set(id, producerOf(name));
    }
  }
}
