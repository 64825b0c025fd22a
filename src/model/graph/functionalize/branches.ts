/** A TF1 conditional as an `If`. Values enter a branch through a Switch, and leave it through a Merge. */
import type { NodeDef } from "../../../../meta/protos/mod.ts";
import { makeNode, typeAttr } from "../../../graphdef/edit.ts";
import { dataInputs } from "../../../graphdef/nodes.ts";
import { inOrder } from "../../../graphdef/order.ts";
import { canonical, isControl, outputIndex, producerOf } from "../../../graphdef/tensor_names.ts";
import { Irregular, relay, type Scope, typesAttr } from "./region.ts";

/** A predicate's tensor and the value that it must have, such as "1 less". */
type Condition = string;
const conditionOf = (side: number, predicate: string): Condition => `${side} ${predicate}`;

export class Branches {
  readonly #scope: Scope;
  /** What must hold for each node to run. */
  readonly #conditions = new Map<string, ReadonlySet<Condition>>();
  /** The Merges that end one conditional have one key. */
  readonly #keys = new Map<NodeDef, string>();

  constructor(scope: Scope) {
    this.#scope = scope;
    const merges = [...scope.nodes.values()].filter(({ op }) => op === "Merge");
    const ends = [...scope.nodes.values()].filter(({ op }) => op === "NextIteration");
    const roots = [...merges.map(({ name }) => name), ...ends.flatMap(({ input }) => input)];
    // Without the edges that close loops, each node comes after all its inputs.
    for (const node of [...this.#upTo(roots, (input) => this.#closesLoop(input)), ...ends]) {
      const inputs = node.input.filter((input) => !this.#closesLoop(input)).map((input) => this.#of(input));
      const conditions =
        node.op === "Merge"
          ? inputs.reduce((common, one) => common.intersection(one), inputs[0] ?? new Set())
          : inputs.reduce((any, one) => any.union(one), new Set());
      this.#conditions.set(node.name, conditions);
    }
    const predicates = new Map(merges.map((merge) => [merge, this.#chooser(merge)]));
    for (const [merge, predicate] of predicates) {
      if (predicate === undefined) continue;
      // Conditionals may share a predicate, and one may read another's result.
      const earlier = this.#upTo([merge.name]).filter((node) => predicates.get(node) === predicate);
      this.#keys.set(merge, `${earlier.length} ${predicate}`);
    }
  }

  /** The `If` that `merge` ends, and a node in place of each of its Merges. */
  around(merge: NodeDef): NodeDef[] {
    const scope = this.#scope;
    const predicate = this.#chooser(merge);
    if (predicate === undefined) throw new Irregular();
    const merges = [...this.#keys].flatMap(([node, key]) => (key === this.#keys.get(merge) ? node : []));
    const types = merges.map(({ name }) => scope.dtypeOf(name));
    const aliases = new Map<string, string[]>();
    const waits = new Set<string>();
    const sides = [0, 1].map((side) => {
      const condition = conditionOf(side, predicate);
      const isOutside = (node: NodeDef) => !this.#conditions.get(node.name)?.has(condition);
      const results = merges.map((node) => dataInputs(node).find((input) => this.#of(input).has(condition))!);
      const enters = (input: string) => {
        const node = scope.nodes.get(producerOf(input));
        if (node && !isOutside(node)) return false;
        const source = canonical(node && this.#of(input).has(condition) ? node.input[0]! : input);
        if (!isControl(input)) aliases.set(source, [...(aliases.get(source) ?? []), input]);
        else if (node && node.op !== "Switch") waits.add(input);
        return true;
      };
      inOrder(scope.nodes, results, enters);
      return { isOutside, results, types };
    });
    const params = [...aliases].map(([source, tensors]) => ({ dtype: scope.dtypeOf(source), tensors }));
    const choice = makeNode(scope.claim(`${merge.name}/If`), {
      op: "If",
      input: [predicate, ...aliases.keys(), ...waits],
      attr: {
        Tcond: typeAttr("bool"),
        Tin: typesAttr(params.map(({ dtype }) => dtype)),
        Tout: typesAttr(types),
        else_branch: scope.extract("cond_false", { params, ...sides[0]! }),
        then_branch: scope.extract("cond_true", { params, ...sides[1]! }),
      },
    });
    return [choice, ...merges.map(({ name }, i) => relay(name, `${choice.name}:${i}`, types[i]!))];
  }

  #upTo(roots: readonly string[], isCut?: (input: string) => boolean): NodeDef[] {
    const { nodes } = this.#scope;
    return inOrder(nodes, roots, (input) => !nodes.has(producerOf(input)) || Boolean(isCut?.(input)));
  }

  #closesLoop(input: string): boolean {
    return this.#scope.nodes.get(producerOf(input))?.op === "NextIteration";
  }

  /** What must hold for a tensor to have a value. */
  #of(input: string): ReadonlySet<Condition> {
    const node = this.#scope.nodes.get(producerOf(input));
    const own = this.#conditions.get(producerOf(input)) ?? new Set<Condition>();
    if (node?.op !== "Switch" || isControl(input)) return own;
    const { nodes } = this.#scope;
    let predicate = node.input[1] ?? "";
    for (let steps = nodes.size; steps > 0 && nodes.get(producerOf(predicate))?.op === "Identity"; steps--)
      predicate = nodes.get(producerOf(predicate))!.input[0] ?? "";
    if (nodes.get(producerOf(predicate))?.op === "LoopCond") return own;
    return new Set([...own, conditionOf(outputIndex(input), canonical(predicate))]);
  }

  /** The predicate that is true for one of a Merge's two inputs, and false for the other. */
  #chooser(merge: NodeDef): string | undefined {
    const [first, second, ...others] = dataInputs(merge).map((input) => this.#of(input));
    if (!first || !second || others.length > 0) return undefined;
    const opposite = (condition: Condition) => conditionOf(1 - Number(condition[0]), condition.slice(2));
    return [...first].find((condition) => second.has(opposite(condition)))?.slice(2);
  }
}
