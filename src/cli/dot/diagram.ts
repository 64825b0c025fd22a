/** Reduces a GraphDef to boxes and arrows, with each call replaced by the body of its function. */

import type { GraphDef, NodeDef } from "../../../meta/protos/mod.ts";
import { openBody } from "../../graphdef/function_body.ts";
import { Inliner } from "../../graphdef/inline.ts";
import { dataInputs, functionsOf, type Library, libraryOf } from "../../graphdef/nodes.ts";
import { needed } from "../../graphdef/order.ts";
import { isControl, producerOf } from "../../graphdef/tensor_names.ts";

/** Calls within calls can multiply without end. Past this many nodes, a call stays one box. */
const MAX_NODES = 50_000;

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

/** What there is to draw of `graph`: all of it, or what the tensors in `roots` depend on. */
export class Diagram {
  readonly boxes: Box[] = [];
  readonly arrows: Arrow[] = [];
  /** The box that computes a tensor of the graph. */
  readonly find: (tensor: string) => Box | undefined;
  readonly #library: Library;
  /** The arguments of each function that is drawn apart: once, however many nodes use it. */
  readonly #frames = new Map<string, Box[]>();
  #room = MAX_NODES;

  constructor(graph: GraphDef, roots?: readonly string[]) {
    this.#library = libraryOf(graph.library?.function);
    // A template's attrs are not drawn, so it can be inlined like any function.
    for (const [name, fn] of this.#library)
      this.#library.set(name, { ...fn, signature: { ...fn.signature!, attr: [] } });
    const kept = roots && new Set(needed(graph.node, roots));
    this.find = this.#draw(graph.node.filter((node) => kept?.has(node) ?? true));
    // The map grows as functions are met.
    for (const [name, args] of this.#frames)
      this.#draw(openBody(this.#library.get(name)!, this.#library).nodes, name, args);
  }

  #draw(nodes: readonly NodeDef[], frame?: string, args: readonly Box[] = []): Diagram["find"] {
    const inliner = new Inliner([...nodes, ...args], this.#library, {
      maxNodes: this.#room,
      onObstacle() {},
    });
    const boxes = new Map(args.map((box) => [box.name, box]));
    const edges: [input: string, to: Box][] = [];
    for (const node of inliner.expand(nodes)) {
      if (inliner.relays.has(node.name)) continue;
      const own = inliner.origins.get(node.name)?.node ?? node;
      // Tracing wraps every function's results in these.
      if ((own !== node || frame !== undefined) && /^(Identity|NoOp)$/.test(node.op)) {
        inliner.relays.set(node.name, dataInputs(node));
        continue;
      }
      const box = this.#box(own.name, frame, own);
      boxes.set(node.name, box);
      // The rest are the waits of its call.
      for (const input of node.input.slice(0, own.input.length)) edges.push([input, box]);
      for (const name of functionsOf(node))
        if (this.#library.has(name))
          this.arrows.push({ from: box, to: this.#entryOf(name), kind: "function" });
    }
    this.#room -= nodes.length + inliner.origins.size;
    const find = (tensor: string) => boxes.get(producerOf(inliner.source(tensor)));
    for (const [input, to] of edges) {
      const from = find(input);
      if (from) this.arrows.push({ from, to, kind: isControl(input) ? "control" : "data" });
    }
    return find;
  }

  #entryOf(frame: string): Box {
    if (!this.#frames.has(frame)) {
      const names = this.#library.get(frame)!.signature!.input_arg.map(({ name }) => name);
      this.#frames.set(
        frame,
        (names.length > 0 ? names : ["no inputs"]).map((name) => this.#box(name, frame)),
      );
    }
    return this.#frames.get(frame)![0]!;
  }

  #box(name: string, frame?: string, node?: NodeDef): Box {
    this.boxes.push({ id: this.boxes.length, name, node, frame });
    return this.boxes.at(-1)!;
  }
}
