/** A SavedModel holds every function of every object, and a session pays for each, called or not. */
import { cannot } from "../../../ffi/error.ts";
import {
  create,
  decode,
  decodeInPlace,
  type FunctionDef,
  type GraphDef,
  type NodeDef,
} from "../../../meta/protos/mod.ts";
import { calleesOf } from "../../graphdef/nodes.ts";
import { dependenciesIn, type GraphOutline } from "../graph_outline.ts";
import { viewOf } from "../message_view.ts";
import type { ModelSignature } from "../signature.ts";

/** The functions that these nodes call, directly or not. `find` gives `undefined` for an op. */
export function calledBy(
  nodes: readonly NodeDef[],
  find: (name: string) => FunctionDef | undefined,
  found: Map<string, FunctionDef> = new Map(),
): Map<string, FunctionDef> {
  const visit = (body: readonly NodeDef[]) => {
    for (const name of body.flatMap(calleesOf)) {
      const fn = found.has(name) ? undefined : find(name);
      if (fn) found.set(name, fn);
    }
  };
  visit(nodes);
  for (const fn of found.values()) visit(fn.node_def);
  return found;
}

/** What a signature fetches or runs. */
export function rootsOf({ outputs, targets }: ModelSignature): string[] {
  return [...outputs.map(({ tensor }) => tensor), ...targets];
}

/** Decodes only what some signatures need. */
export function decodeNeeded(outline: GraphOutline, signatures: readonly ModelSignature[]): GraphDef {
  const used = dependenciesIn(outline)(signatures.flatMap(rootsOf));
  const unused = outline.nodes.filter((node) => !used.has(node)).map(({ name }) => name);
  return decodeUsed(outline.bytes, unused);
}

/** Decodes a GraphDef, less the `unused` nodes, and the functions that the rest cannot call. */
export function decodeUsed(bytes: Uint8Array, unused: readonly string[] = []): GraphDef {
  const graph = viewOf("GraphDef", bytes);
  const library = graph.message("library");
  // SymbolicGradient finds its functions through this list.
  if (library.has("gradient")) return decode("GraphDef", bytes);
  const functions = new Map(
    library.messages("function").map((fn) => [fn.message("signature").string("name"), fn]),
  );
  const find = (name: string) => {
    const fn = functions.get(name);
    return fn && decode("FunctionDef", fn.bytes);
  };
  // Grappler swaps in other implementations of a function, such as cuDNN's LSTM, which no node names.
  const alternatives = [...functions].filter(([, fn]) => fn.map("attr").has("api_implements"));
  const dropped = new Set(unused);
  const node = graph
    .all("node")
    .map((def) => decodeInPlace("NodeDef", def))
    .filter(({ name }) => !dropped.has(name));
  const used = calledBy(node, find, new Map(alternatives.map(([name]) => [name, find(name)!])));
  for (const [name, fn] of used) {
    if (fn.node_def.some(({ op }) => op === name))
      throw cannot("read the graph", `its function ${JSON.stringify(name)} calls itself`);
  }
  return {
    ...create("GraphDef", {}),
    node,
    versions: graph.has("versions") ? decode("VersionDef", graph.last("versions")) : undefined,
    library: { ...create("FunctionDefLibrary", {}), function: [...used.values()] },
  };
}
