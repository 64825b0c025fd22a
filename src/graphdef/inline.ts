/** Replaces calls by the nodes of their functions. */

import { cannot } from "../../ffi/error.ts";
import type { NodeDef } from "../../meta/protos/mod.ts";
import { show } from "../../meta/show.ts";
import { attrValue, makeNode, mapInputs } from "./edit.ts";
import { type FunctionBody, openBody } from "./function_body.ts";
import { controlInputs, dataInputs, type Library, uniqueNamesFor } from "./nodes.ts";
import { controlOn, isControl, outputIndex, producerOf, renamed } from "./tensor_names.ts";
import type { UniqueNames } from "./unique_names.ts";

/** Calls within calls can multiply a small file's nodes without bound. */
const MAX_NODES = 1_000_000;
const MAX_DEPTH = 100;
export const TOO_LARGE: string = `inlined, it has over ${MAX_NODES} nodes, or calls nested over ${MAX_DEPTH} deep`;

/** Why a function cannot be inlined. */
export type Obstacle = "missing" | "recursive" | "too large";

export interface InlinerOptions {
  /** Unless it throws, the call stays as it is. */
  onObstacle(obstacle: Obstacle, callee: string): void;
  readonly maxNodes?: number;
}

export class Inliner {
  readonly names: UniqueNames;
  /** For each copy, the node as it is in its function, and the functions that led to it. */
  readonly origins = new Map<string, { node: NodeDef; callers: readonly string[] }>();
  /** The tensors that each inlined call passes on. */
  readonly relays = new Map<string, readonly string[]>();
  readonly #library: Library;
  readonly #options: InlinerOptions;

  /** No copy takes the name of one of `nodes`. */
  constructor(nodes: readonly { name: string }[], library: Library, options: InlinerOptions) {
    this.names = uniqueNamesFor(nodes);
    this.#library = library;
    this.#options = options;
  }

  /** A call leaves an `IdentityN` of its own name, so that its consumers need no change. */
  expand(nodes: readonly NodeDef[]): NodeDef[] {
    return nodes.flatMap((call) => {
      const isCallOp = /^(Stateful)?PartitionedCall$/.test(call.op);
      if (!isCallOp && !this.#library.has(call.op)) return call;
      const callee = isCallOp ? (call.attr.f?.func?.name ?? "") : call.op;
      const body = this.instantiate(callee, call, { args: dataInputs(call), scope: call.name });
      if (!body) return call;
      const type = this.#library.get(callee)!.signature!.output_arg.map(({ type }) => type);
      const end = makeNode(call.name, {
        input: [...body.results, ...body.targets.map(controlOn), ...controlInputs(call)],
        ...(type.length === 0
          ? { op: "NoOp" }
          : { op: "IdentityN", attr: { T: attrValue({ list: { type } }) } }),
      });
      this.relays.set(
        call.name,
        body.results.map((result) => this.source(result)),
      );
      return [...body.nodes, mapInputs(end, (input) => input)];
    });
  }

  /** A copy of a function that `user` runs, named under `scope`, with its own calls inlined. */
  instantiate(
    callee: string,
    user: NodeDef,
    { args, scope }: { args: readonly string[]; scope: string },
  ): FunctionBody | undefined {
    const fn = this.#library.get(callee);
    const outerCallers = this.origins.get(user.name)?.callers ?? [];
    const { onObstacle, maxNodes = MAX_NODES } = this.#options;
    if (!fn) return void onObstacle("missing", callee);
    // A function with attrs is a template, which only TensorFlow instantiates.
    if (fn.signature!.attr.length > 0) return undefined;
    if (outerCallers.includes(callee)) return void onObstacle("recursive", callee);
    if (this.origins.size > maxNodes || outerCallers.length >= MAX_DEPTH)
      return void onObstacle("too large", callee);

    const body = openBody(fn, this.#library);
    const given = new Map(fn.signature!.input_arg.map(({ name }, i) => [name, args[i] ?? ""]));
    const names = new Map(body.nodes.map(({ name }) => [name, this.names.claim(`${scope}/${name}`)]));
    const outer = (input: string) => {
      const arg = given.get(producerOf(input));
      if (arg === undefined) return renamed(input, (name) => names.get(name) ?? `${scope}/${name}`);
      return isControl(input) ? controlOn(arg) : arg;
    };
    const [waits, callers] = [controlInputs(user), [...outerCallers, callee]];
    const copies = body.nodes.map((node) => {
      const name = names.get(node.name)!;
      const isFirst = node.input.every((input) => given.has(producerOf(input)));
      this.origins.set(name, { node, callers });
      return { ...node, name, input: [...node.input.map(outer), ...(isFirst ? waits : [])] };
    });
    return { nodes: this.expand(copies), results: body.results.map(outer), targets: body.targets.map(outer) };
  }

  /** The tensor that `tensor` is, seen through the relays. The search is bounded, as a damaged graph may loop. */
  source(tensor: string): string {
    let found = tensor;
    for (let steps = this.relays.size; steps > 0 && this.relays.has(producerOf(found)); steps--)
      found = this.relays.get(producerOf(found))![outputIndex(found)] ?? "";
    return found;
  }
}

/** The nodes with every call inlined, or else an error that says why it cannot `attempt`. */
export function inlineCalls(nodes: readonly NodeDef[], library: Library, attempt: string): NodeDef[] {
  const onObstacle = (obstacle: Obstacle, callee: string) => {
    if (obstacle === "missing")
      throw cannot(attempt, `it has no function ${show(callee)}`, { code: "DATA_LOSS" });
    if (obstacle === "recursive")
      throw cannot(attempt, `${show(callee)} calls itself`, { code: "UNIMPLEMENTED" });
    throw cannot(attempt, TOO_LARGE, { code: "RESOURCE_EXHAUSTED" });
  };
  return new Inliner(nodes, library, { onObstacle }).expand(nodes);
}
