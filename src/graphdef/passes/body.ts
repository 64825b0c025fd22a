/** The nodes of a graph or of one of its functions, indexed for rewriting. */

import { invalid } from "../../../ffi/error.ts";
import type { TensorData } from "../../../meta/op_def.ts";
import {
  create,
  type FunctionDef,
  type GraphDef,
  type Init,
  type NodeDef,
} from "../../../meta/protos/mod.ts";
import { opDef } from "../../../meta/registry.ts";
import { show } from "../../../meta/show.ts";
import { constNode, copyOfNode } from "../edit.ts";
import { byName, colocatedWith, uniqueNamesFor } from "../nodes.ts";
import { controlOn, isControl, producerOf, renamed } from "../tensor_names.ts";
import type { UniqueNames } from "../unique_names.ts";

/** A mention of a node. `by` is absent where it is not an input: a result, a colocation, a name to keep. */
export interface Use {
  readonly input: string;
  readonly by?: NodeDef;
}

/** A copy of `graph` with its nodes, and those of each function, edited. `keep` counts as used. */
export function rewrite(graph: GraphDef, edit: (body: Body) => void, keep: readonly string[] = []): GraphDef {
  if (!Array.isArray(keep) || keep.some((name) => typeof name !== "string"))
    throw invalid(`Cannot rewrite the graph: keep must be an array of names, not ${show(keep)}`);
  const copy = { ...create("GraphDef", { ...graph, node: [] }), node: graph.node.map(copyOfNode) };
  const main = new Body(copy.node, { keep });
  edit(main);
  copy.node = main.finish();
  for (const owner of copy.library?.function ?? []) {
    const body = new Body(owner.node_def, { owner });
    edit(body);
    owner.node_def = body.finish();
  }
  return copy;
}

export function hasControlInputs(node: NodeDef): boolean {
  return node.input.some(isControl);
}

/** `nodes`, `producer` and `uses` tell of the nodes as they were found, whatever has been edited since. */
export class Body {
  readonly nodes: readonly NodeDef[];
  readonly #owner: FunctionDef | undefined;
  readonly #byName: Map<string, NodeDef>;
  readonly #uses = new Map<string, Use[]>();
  readonly #names: UniqueNames;
  readonly #added = new Map<NodeDef, NodeDef[]>();
  readonly #replaced = new Map<string, NodeDef | null>();
  readonly #renamed = new Map<string, string>();

  constructor(nodes: NodeDef[], { owner, keep = [] }: { owner?: FunctionDef; keep?: readonly string[] }) {
    this.nodes = nodes;
    this.#owner = owner;
    this.#byName = byName(nodes);
    const args = [...(owner?.signature?.input_arg ?? []), ...(owner?.signature?.output_arg ?? [])];
    this.#names = uniqueNamesFor([...nodes, ...args]);

    for (const input of [...keep, ...Object.values(owner?.ret ?? {})]) this.#note({ input });
    for (const name of Object.values(owner?.control_ret ?? {})) this.#note({ input: `^${name}` });
    for (const by of nodes) {
      for (const input of by.input) this.#note({ input, by });
      for (const name of colocatedWith(by)) this.#note({ input: controlOn(name) });
    }
  }

  #note(use: Use): void {
    const name = producerOf(use.input);
    if (!this.#uses.has(name)) this.#uses.set(name, []);
    this.#uses.get(name)!.push(use);
  }

  /** Undefined for a function's argument. */
  producer(input: string | undefined): NodeDef | undefined {
    return input === undefined ? undefined : this.#byName.get(producerOf(input));
  }

  uses(node: NodeDef): readonly Use[] {
    return this.#uses.get(node.name) ?? [];
  }

  /** How an input names the first output of `node`, which is spelt differently in a function. */
  output({ name, op }: NodeDef): string {
    return this.#owner ? `${name}:${opDef(op).outputs[0]!.name}:0` : name;
  }

  isFirstOutput(input: string, node: NodeDef): boolean {
    return input === this.output(node) || input === `${node.name}:0`;
  }

  /** Adds a node before `next`, on its device, with a fresh name. */
  add(next: NodeDef, fields: Init<NodeDef>): NodeDef {
    const name = this.#names.claim(fields.name ?? "q");
    const node = create("NodeDef", { device: next.device, ...fields, name });
    if (!this.#added.has(next)) this.#added.set(next, []);
    this.#added.get(next)!.push(node);
    return node;
  }

  /** Gives the name, device and consumers of `node` to another. Only its first output may be in use. */
  replace({ name, device, attr: { _class } }: NodeDef, fields: Init<NodeDef>): void {
    const attr = _class ? { _class, ...fields.attr } : fields.attr;
    this.#replaced.set(name, create("NodeDef", { ...fields, name, device, attr }));
  }

  /** Gives a Const another value, which is not copied. */
  setValue(node: NodeDef, data: TensorData): void {
    this.#replaced.set(node.name, { ...node, attr: { ...node.attr, ...constNode(node.name, data).attr } });
  }

  /** Takes effect at `finish`. Only inputs may mention the node. */
  rename(node: NodeDef, wanted: string): void {
    this.#renamed.set(node.name, this.#names.claim(wanted));
  }

  remove(node: NodeDef): void {
    this.#replaced.set(node.name, null);
  }

  /** The nodes as edited. */
  finish(): NodeDef[] {
    const nodes = this.nodes.flatMap((node) => {
      const replacement = this.#replaced.get(node.name);
      return [...(this.#added.get(node) ?? []), ...(replacement === null ? [] : [replacement ?? node])];
    });
    const respell = (input: string): string => {
      const name = producerOf(input);
      const replacement = this.#owner && !isControl(input) && this.#replaced.get(name);
      const spelt = replacement ? this.output({ ...replacement, name }) : input;
      return renamed(spelt, () => this.#renamed.get(name) ?? name);
    };
    for (const node of nodes) {
      node.name = this.#renamed.get(node.name) ?? node.name;
      node.input = node.input.map(respell);
    }
    const results = this.#owner?.ret ?? {};
    for (const [key, input] of Object.entries(results)) results[key] = respell(input);
    return nodes;
  }
}
