/** Turns TF1 control flow, which only a session runs, into `While` and `If`, which can be traced. */
import { DTYPES, type DType } from "../../../../meta/dtypes.ts";
import { create, type FunctionDef, type GraphDef, type NodeDef } from "../../../../meta/protos/mod.ts";
import { attrValue, mapInputs } from "../../../graphdef/edit.ts";
import { closeBody } from "../../../graphdef/function_body.ts";
import { byName, type Library, libraryOf, uniqueNamesFor } from "../../../graphdef/nodes.ts";
import { inOrder } from "../../../graphdef/order.ts";
import { canonical, isControl, outputIndex, producerOf } from "../../../graphdef/tensor_names.ts";
import { UniqueNames } from "../../../graphdef/unique_names.ts";
import { Branches } from "./branches.ts";
import { loopAround } from "./loops.ts";
import { Irregular, outputDtype, type Region, type Scope } from "./region.ts";

const TF1_CONTROL_FLOW = /^(Ref)?(Switch|Merge|Enter|Exit|NextIteration)$|^LoopCond$/;

/**
 * The graph with no TF1 control flow on the way to `roots`, or `undefined` if some of that has no such form.
 * The nodes that were within loops and branches stay, and nothing that the roots need reads them.
 */
export function functionalize(graph: GraphDef, roots: readonly string[]): GraphDef | undefined {
  const library = libraryOf(graph.library?.function);
  try {
    const needed = new Rewriter(graph.node, { library, params: new Map() }).rewrite(roots);
    const node = [...byName([...graph.node, ...needed]).values()];
    const functions = {
      ...create("FunctionDefLibrary", {}),
      ...graph.library,
      function: [...library.values()],
    };
    return { ...graph, node, library: functions };
  } catch (error) {
    if (error instanceof Irregular) return undefined;
    throw error;
  }
}

class Rewriter implements Scope {
  readonly nodes: ReadonlyMap<string, NodeDef>;
  readonly #library: Library;
  readonly #params: ReadonlyMap<string, DType>;
  readonly #names: UniqueNames;

  constructor(
    nodes: readonly NodeDef[],
    { library, params }: { library: Library; params: ReadonlyMap<string, DType> },
  ) {
    this.nodes = byName(nodes);
    this.#library = library;
    this.#params = params;
    this.#names = uniqueNamesFor(nodes);
  }

  /** The nodes that `roots` need. Going backwards, each loop or conditional that is met is an outermost one. */
  rewrite(roots: readonly string[]): NodeDef[] {
    const current = new Map(this.nodes);
    const reached = new Set(roots.map(producerOf));
    let branches: Branches | undefined;
    for (const name of reached) {
      const saved = current.get(name);
      if (!saved) continue;
      if (saved.op === "Merge") branches ??= new Branches(this);
      const replacements =
        saved.op === "Exit" ? loopAround(saved, this) : saved.op === "Merge" ? branches!.around(saved) : [];
      for (const node of replacements) current.set(node.name, node);
      const { op, input } = current.get(name)!;
      // A Merge's second output, which says which input it took, has no counterpart.
      const readsIndex = (tensor: string) =>
        outputIndex(tensor) > 0 && this.nodes.get(producerOf(tensor))?.op === "Merge";
      if (TF1_CONTROL_FLOW.test(op) || input.some(readsIndex)) throw new Irregular();
      for (const tensor of input) reached.add(producerOf(tensor));
    }
    return [...reached].flatMap((name) => current.get(name) ?? []);
  }

  readonly producer = (input: string | undefined): NodeDef => {
    const node = this.nodes.get(producerOf(input ?? ""));
    if (node) return node;
    throw new Irregular();
  };

  readonly dtypeOf = (tensor: string): DType =>
    this.#params.get(tensor) ?? outputDtype(this.producer(tensor), tensor);

  claim(name: string): string {
    return this.#names.claim(name);
  }

  extract(
    stem: string,
    { params, results, types, waits = [], isOutside }: Region,
  ): ReturnType<Scope["extract"]> {
    const names = params.map((_, i) => this.claim(`${stem}_arg${i}`));
    const aliases = new Map(
      params.flatMap(({ tensors }, i) => tensors.map((one) => [canonical(one), names[i]!])),
    );
    const isGiven = (input: string) => {
      const node = this.nodes.get(producerOf(input));
      return !node || isOutside(node);
    };
    const inner = (input: string): string[] => {
      if (!isGiven(input)) return [input];
      // In a function, a node needs no control input to be in its frame.
      if (isControl(input)) return [];
      const param = aliases.get(canonical(input));
      if (param) return [param];
      throw new Irregular();
    };
    const copies = inOrder(this.nodes, [...results, ...waits], isGiven).map((node) => mapInputs(node, inner));
    const outputs = results.flatMap(inner);
    const targets = [...new Set(waits.flatMap(inner).map(producerOf))];
    const library = this.#library;
    const dtypes = new Map(params.map(({ dtype }, i) => [names[i]!, dtype]));
    const nodes = new Rewriter(copies, { library, params: dtypes }).rewrite([...outputs, ...targets]);

    const name = new UniqueNames(library.keys()).claim(stem);
    const signature = {
      name,
      input_arg: [...dtypes].map(([name, dtype]) => ({ name, type: DTYPES[dtype].code })),
      output_arg: types.map((dtype, i) => ({ name: `result${i}`, type: DTYPES[dtype].code })),
    };
    const fn: FunctionDef = create("FunctionDef", { signature });
    library.set(name, closeBody(fn, { nodes, results: outputs, targets }, library));
    return attrValue({ func: { name } });
  }
}
