/** The nodes of a graph or of one of its functions, indexed for rewriting. */
import {
  create,
  type FunctionDef,
  type GraphDef,
  type Init,
  type NodeDef,
} from "../../../../meta/protos/mod.ts";
import { opDef } from "../../../../meta/registry.ts";
import { byName, producerOf } from "../../live/nodes.ts";

/** A mention of a node. `by` is absent where it is not an input: a result, a colocation, a name to keep. */
export interface Use {
  readonly input: string;
  readonly by?: NodeDef;
}

/** A copy of `graph` with its nodes, and those of each function, edited. `keep` counts as used. */
export function rewrite(graph: GraphDef, edit: (body: Body) => void, keep: readonly string[] = []): GraphDef {
  const copy = create("GraphDef", graph);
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
  return node.input.some((input) => input.startsWith("^"));
}

/** `nodes`, `producer` and `uses` tell of the nodes as they were found, whatever has been edited since. */
export class Body {
  readonly nodes: readonly NodeDef[];
  readonly #owner: FunctionDef | undefined;
  readonly #byName: Map<string, NodeDef>;
  readonly #uses = new Map<string, Use[]>();
  readonly #names: Set<string>;
  readonly #added = new Map<NodeDef, NodeDef[]>();
  readonly #replaced = new Map<string, NodeDef | null>();
  #count = 0;

  constructor(nodes: NodeDef[], { owner, keep = [] }: { owner?: FunctionDef; keep?: readonly string[] }) {
    this.nodes = nodes;
    this.#owner = owner;
    this.#byName = byName(nodes);
    const args = [...(owner?.signature?.input_arg ?? []), ...(owner?.signature?.output_arg ?? [])];
    this.#names = new Set([...nodes, ...args].map(({ name }) => name));

    const text = new TextDecoder();
    for (const input of [...keep, ...Object.values(owner?.ret ?? {})]) this.#note({ input });
    for (const name of Object.values(owner?.control_ret ?? {})) this.#note({ input: `^${name}` });
    for (const by of nodes) {
      for (const input of by.input) this.#note({ input, by });
      for (const group of by.attr._class?.list?.s ?? [])
        this.#note({ input: text.decode(group).replace("loc:@", "^") });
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

  /** Adds a node before `next`, on its device. Without a name, or if that is taken, it gets a short one. */
  add(next: NodeDef, fields: Init<NodeDef>): NodeDef {
    let name = fields.name;
    while (name === undefined || this.#names.has(name))
      name = `${fields.name ?? "q"}${(this.#count++).toString(36)}`;
    this.#names.add(name);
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

  remove(node: NodeDef): void {
    this.#replaced.set(node.name, null);
  }

  /** The nodes as edited. */
  finish(): NodeDef[] {
    const nodes = this.nodes.flatMap((node) => {
      const replacement = this.#replaced.get(node.name);
      return [...(this.#added.get(node) ?? []), ...(replacement === null ? [] : [replacement ?? node])];
    });
    if (!this.#owner) return nodes;
    const respell = (input: string): string => {
      const replacement = !input.startsWith("^") && this.#replaced.get(producerOf(input));
      return replacement ? this.output(replacement) : input;
    };
    for (const node of nodes) node.input = node.input.map(respell);
    for (const [key, input] of Object.entries(this.#owner.ret)) this.#owner.ret[key] = respell(input);
    return nodes;
  }
}
