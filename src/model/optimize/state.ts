/** Takes the state out of a graph or of a function's body: it is stored there, or else refused by name. */
import type { TensorData } from "../../../meta/op_def.ts";
import type { NodeDef } from "../../../meta/protos/mod.ts";
import { findOpDef } from "../../../meta/registry.ts";
import { show } from "../../../meta/show.ts";
import { Session } from "../../graph/session/session.ts";
import { constNode, withNodes } from "../../graphdef/edit.ts";
import { inlineCalls } from "../../graphdef/inline.ts";
import {
  byName,
  dataInputs,
  functionsOf,
  type Library,
  libraryOf,
  uniqueNamesFor,
} from "../../graphdef/nodes.ts";
import { needed } from "../../graphdef/order.ts";
import { producerOf } from "../../graphdef/tensor_names.ts";
import { dataOf } from "../../tensor/tensor.ts";
import { calledBy } from "../graph/used_functions.ts";
import { VARIABLE_OP } from "../graph_outline.ts";
import type { Layout } from "../run/live/layout.ts";
import { resourceKey, sharedNameOf } from "../run/live/resources.ts";
import { toGraph } from "./graph_like.ts";
import type { Holder, Snapshot } from "./snapshot.ts";
import { changedTable, filledTable, TABLE, withResourceTables } from "./tables.ts";
import { CONTROL_FLOW, type Freezing, type Frozen, readAsValues, refusal } from "./variables.ts";

/** The name by which a message knows a resource. */
const nameOf = (node: NodeDef) => show(sharedNameOf(node) || node.name);

function makesResource({ op }: NodeDef): boolean {
  const def = findOpDef(op);
  return Boolean(def?.isStateful) && def!.attrs.some(({ name }) => name === "shared_name");
}

export class Freezer implements Freezing {
  readonly attempt: string;
  readonly library: Library;
  readonly #layout: Layout;
  readonly #snapshot: Snapshot;
  /** The resources that loading touches, by key or else by name. */
  readonly #initialized: Set<string>;

  constructor(
    attempt: string,
    model: { layout: Layout; snapshot: Snapshot; initializers: readonly string[] },
  ) {
    const { graph } = model.layout;
    this.attempt = attempt;
    this.library = libraryOf(graph.library?.function);
    this.#layout = model.layout;
    this.#snapshot = model.snapshot;
    const loading = inlineCalls(needed(graph.node, model.initializers), this.library, attempt);
    this.#initialized = new Set(loading.filter(makesResource).map((node) => resourceKey(node) || node.name));
  }

  /** `savedName` gives a node's name in the model's graph, if it is not from a function. */
  withoutState(
    nodes: readonly NodeDef[],
    args: ReadonlyMap<string, Frozen>,
    savedName: (name: string) => string | undefined = () => undefined,
  ): NodeDef[] {
    const holder = (node: NodeDef): Holder => ({ node, savedName: savedName(node.name) });
    const known = byName(nodes);
    for (const node of nodes) this.#check(holder(node), known);
    const frozen = new Map([
      ...args,
      ...this.#variables(nodes.filter(({ op }) => VARIABLE_OP.test(op)).map(holder)),
    ]);
    const names = uniqueNamesFor([...nodes, ...[...args.keys()].map((name) => ({ name }))]);
    const stateless = readAsValues(nodes, frozen, this).map((node) =>
      frozen.has(node.name) ? constNode(node.name, frozen.get(node.name)!.value) : node,
    );
    return stateless.flatMap((node) => {
      if (!TABLE.test(node.op)) return withResourceTables(node);
      const inputs = this.#evaluate(stateless, node);
      const contents = this.#snapshot.table({ ...holder(node), inputs });
      // One that is not filled yet is filled by the signature.
      return contents
        ? filledTable(withResourceTables(node), { contents, inputs }, names)
        : withResourceTables(node);
    });
  }

  #variables(holders: readonly Holder[]): [string, Frozen][] {
    const local = holders.find(({ node, savedName }) => !savedName && !sharedNameOf(node));
    if (local) throw refusal(this, `it makes state of its own, with ${local.node.op}`);
    const values = this.#snapshot.variables(holders);
    return holders.map(({ node, savedName: name = sharedNameOf(node) }, i) => {
      if (!values[i]) throw refusal(this, `its variable ${show(name)} has no value until the model runs`);
      return [node.name, { name, value: values[i], isRef: node.op !== "VarHandleOp" }];
    });
  }

  #check(holder: Holder, known: ReadonlyMap<string, NodeDef>): void {
    const { node, savedName } = holder;
    const changed = changedTable(node, known);
    if (changed) {
      const table = changed.table ? `the table ${nameOf(changed.table)}` : "a table";
      throw refusal(this, `it changes ${table}, with ${node.op}`);
    }
    if (!CONTROL_FLOW.test(node.op) && functionsOf(node).length > 0) {
      const bodies = [...calledBy([node], (name) => this.library.get(name)).values()];
      const hidden = bodies.flatMap(({ node_def }) => node_def).find((inner) => this.#holdsState(inner));
      if (hidden) throw refusal(this, `a function of its ${node.op} uses the ${hidden.op} ${nameOf(hidden)}`);
    }
    if (!makesResource(node) || TABLE.test(node.op) || VARIABLE_OP.test(node.op)) return;
    if (this.#initialized.has(resourceKey(node) || (savedName ?? node.name)))
      throw refusal(this, `its ${node.op} ${nameOf(node)} is filled when the model loads`);
    if (
      /Queue(V2)?$/.test(node.op) &&
      (savedName || sharedNameOf(node)) &&
      this.#snapshot.holdsElements(holder)
    )
      throw refusal(this, `its queue ${nameOf(node)} holds elements`);
  }

  #holdsState(node: NodeDef): boolean {
    const key = resourceKey(node);
    return key !== "" && (TABLE.test(node.op) || VARIABLE_OP.test(node.op) || this.#initialized.has(key));
  }

  /** The values of a table's inputs: the keys that mark the empty and the deleted slots of a dense one. */
  #evaluate(nodes: readonly NodeDef[], table: NodeDef): TensorData[] {
    const inputs = dataInputs(table);
    if (inputs.length === 0) return [];
    const used = needed(nodes, inputs);
    const known = byName(used);
    const isOpen = [...inputs, ...used.flatMap(({ input }) => input)].some(
      (input) => !known.has(producerOf(input)),
    );
    if (isOpen || used.some(({ op }) => op === "Placeholder"))
      throw refusal(this, `the empty key of its table ${nameOf(table)} is not a constant`);
    using graph = toGraph(withNodes(this.#layout.graph, used, [...this.library.values()]));
    using session = new Session(graph);
    using values = session.run(inputs);
    return values.map(dataOf);
  }
}
