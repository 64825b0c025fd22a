/** Reduces a GraphDef to boxes and arrows, with each call replaced by the body of its function. */

import type { FunctionDef, GraphDef, NodeDef } from "../../../meta/protos/mod.ts";
import { isControl, producerOf } from "../../model/nodes.ts";

/** Calls within calls can multiply without end. Past this many boxes, a call stays one box. */
const MAX_BOXES = 50_000;
const CALLS = new Set(["PartitionedCall", "StatefulPartitionedCall"]);
/** Tracing wraps every function's results in these. */
const PLUMBING = new Set(["Identity", "NoOp"]);

/** An operation, or an argument of a function that is drawn apart, which has no `node`. */
export interface Box {
  readonly id: number;
  readonly name: string;
  readonly node?: NodeDef;
  /** The loop body, branch or other function that it is drawn in. */
  readonly frame?: string;
}

/** A tensor, a control dependency, or the use of a function that is drawn apart. */
export interface Arrow {
  readonly from: Box;
  readonly to: Box;
  readonly kind: "data" | "control" | "function";
}

/** The graph itself, or one use of a function. */
interface Scope {
  readonly nodes: readonly NodeDef[];
  readonly frame?: string;
  readonly def?: FunctionDef;
  readonly caller?: Scope;
  readonly names: Map<string, Meaning>;
}

/** A name stands for a box, for a tensor named elsewhere, or for an inlined call. */
type Meaning = { box: Box } | { alias: string; scope: Scope } | { callee: Scope };

/** What there is to draw of `graph`: all of it, or what the tensors in `roots` depend on. */
export class FlatGraph {
  readonly boxes: Box[] = [];
  readonly arrows: Arrow[] = [];
  readonly #functions: Map<string | undefined, FunctionDef>;
  readonly #frames = new Map<FunctionDef, Box>();
  readonly #scopes: Scope[];
  readonly #inputs: [box: Box, reference: string, scope: Scope][] = [];

  constructor(graph: GraphDef, roots?: readonly string[]) {
    this.#functions = new Map(graph.library?.function.map((def) => [def.signature?.name, def]));
    this.#scopes = [{ nodes: roots ? neededBy(roots, graph.node) : graph.node, names: new Map() }];
    // The list grows as calls are met.
    for (const scope of this.#scopes) for (const node of scope.nodes) this.#add(node, scope);
    for (const [to, reference, scope] of this.#inputs) {
      const from = this.find(reference, scope);
      if (from) this.arrows.push({ from, to, kind: isControl(reference) ? "control" : "data" });
    }
  }

  /** The box that computes a tensor. */
  find(tensor: string, within: Scope = this.#scopes[0]!): Box | undefined {
    let [reference, scope] = [tensor, within];
    // Bounded, as a damaged graph may loop.
    for (let step = 0; step < 1000; step++) {
      const meaning = scope.names.get(producerOf(reference));
      if (!meaning || "box" in meaning) return meaning?.box;
      [reference, scope] =
        "alias" in meaning
          ? [meaning.alias, meaning.scope]
          : [resultOf(meaning.callee.def!, reference), meaning.callee];
    }
    return undefined;
  }

  #add(node: NodeDef, scope: Scope): void {
    const callee = this.#functions.get(CALLS.has(node.op) ? node.attr.f?.func?.name : node.op);
    if (callee && this.boxes.length + this.#scopes.length < MAX_BOXES && !isWithin(scope, callee)) {
      const body = this.#open(callee, { frame: scope.frame, caller: scope });
      for (const [i, { name }] of (callee.signature?.input_arg ?? []).entries()) {
        body.names.set(name, { alias: node.input[i] ?? "", scope });
      }
      scope.names.set(node.name, { callee: body });
    } else if (scope.def && PLUMBING.has(node.op)) {
      if (node.op === "Identity") scope.names.set(node.name, { alias: node.input[0] ?? "", scope });
    } else {
      const box = this.#box(node.name, scope, node);
      for (const reference of node.input) this.#inputs.push([box, reference, scope]);
      for (const { func, list } of Object.values(node.attr)) {
        for (const { name } of func ? [func] : (list?.func ?? [])) this.#drawApart(name, box);
      }
    }
  }

  /** Draws a function once, in a frame of its own, however many nodes use it. */
  #drawApart(name: string, user: Box): void {
    const def = this.#functions.get(name);
    if (!def) return;
    if (!this.#frames.has(def)) {
      const body = this.#open(def, { frame: name });
      const args = def.signature?.input_arg.map((arg) => this.#box(arg.name, body)) ?? [];
      this.#frames.set(def, args[0] ?? this.#box("no inputs", body));
    }
    this.arrows.push({ from: user, to: this.#frames.get(def)!, kind: "function" });
  }

  #open(def: FunctionDef, place: Pick<Scope, "frame" | "caller">): Scope {
    this.#scopes.push({ nodes: def.node_def, def, names: new Map(), ...place });
    return this.#scopes.at(-1)!;
  }

  #box(name: string, scope: Scope, node?: NodeDef): Box {
    const box = { id: this.boxes.length, name, node, frame: scope.frame };
    this.boxes.push(box);
    scope.names.set(name, { box });
    return box;
  }
}

function isWithin(scope: Scope, def: FunctionDef): boolean {
  for (let at: Scope | undefined = scope; at; at = at.caller) if (at.def === def) return true;
  return false;
}

/** The tensor inside `def` that a caller knows as `call:2`, `call:output:2` or `call:result_name:0`. */
function resultOf(def: FunctionDef, reference: string): string {
  const [, ...port] = reference.split(":");
  const results = def.signature?.output_arg ?? [];
  const named = port.length === 2 && port[1] === "0" && results.find(({ name }) => name === port[0]);
  const result = named || results[Number(port.at(-1) ?? 0)];
  return (result && def.ret[result.name]) ?? "";
}

function neededBy(roots: readonly string[], nodes: readonly NodeDef[]): NodeDef[] {
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const needed = new Set(roots.map(producerOf));
  for (const name of needed) for (const input of byName.get(name)?.input ?? []) needed.add(producerOf(input));
  return nodes.filter((node) => needed.has(node.name));
}
