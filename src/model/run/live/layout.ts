/** Where a model's state is in its graph, and which of its objects each part is. */
import { decode, type GraphDef, type NodeDef, type SavedObjectGraph } from "../../../../meta/protos/mod.ts";
import { byName, dataInputs } from "../../../graphdef/nodes.ts";
import { inOrder } from "../../../graphdef/order.ts";
import { producerOf } from "../../../graphdef/tensor_names.ts";
import type { MetaGraph } from "../../formats/saved_model/meta_graph.ts";
import type { ModelGraph } from "../../graph/load_graph.ts";
import { repair } from "../../graph/repairs.ts";

export class Layout {
  readonly graph: GraphDef;
  readonly nodes: ReadonlyMap<string, NodeDef>;
  /** Empty before TF2, and for a frozen graph. */
  readonly objects: SavedObjectGraph;
  /** The file behind each node that gives an asset's path. */
  readonly assets: Map<string, string>;
  /** The node of each object that a call in the graph captures, or that is a constant or an asset. */
  readonly objectNodes: Map<number, string> = new Map();
  /** What loading runs, one node for each table or asset. */
  readonly #initializers: readonly string[];

  constructor({ outline, initializers, assets, metaGraph }: ModelGraph) {
    this.graph = decode("GraphDef", outline.bytes);
    repair(this.graph);
    this.nodes = byName(this.graph.node);
    this.objects = decode("SavedObjectGraph", metaGraph?.objects ?? new Uint8Array());
    this.assets = new Map(assets);
    this.#findAssetReads();
    this.#findObjects(metaGraph?.assets ?? []);
    this.#initializers = initializers.flatMap((name) => this.#ungrouped(name));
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
  #findAssetReads(): void {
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

  #findObjects(assets: MetaGraph["assets"]): void {
    for (const node of this.graph.node) {
      const captured =
        this.objects.concrete_functions[node.attr.f?.func?.name ?? node.op]?.bound_inputs ?? [];
      for (const [i, id] of captured.entries())
        this.objectNodes.set(id, producerOf(dataInputs(node).at(i - captured.length)!));
    }
    for (const [id, { constant, asset }] of this.objects.nodes.entries()) {
      const name = constant?.operation ?? (asset && assets[asset.asset_file_def_index]?.node);
      if (name) this.objectNodes.set(id, producerOf(name));
    }
  }
}
