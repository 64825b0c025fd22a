/** Finds repeated trees of ops. Their depth is bounded, so the time is linear in the nodes. */
import { producerOf } from "../../graphdef/tensor_names.ts";
import { WEIGHT } from "./memory.ts";
import type { AnalyzedNode, RepeatedSubgraph } from "./report.ts";

const MAX_DEPTH = 12;
const MAX_REPORTED = 10;

/** A node, and the inputs that only it reads, down to some depth. */
interface Tree {
  readonly pattern: string;
  /** The root is first. */
  readonly members: readonly string[];
}

/** For each node that computes something, those of its producers that nothing else reads. */
function forestOf(nodes: readonly AnalyzedNode[]): Map<AnalyzedNode, AnalyzedNode[]> {
  const forest = new Map<AnalyzedNode, AnalyzedNode[]>();
  const readers = new Map<string, Set<string>>();
  /** An Identity stands for its input. */
  const sources = new Map<string, AnalyzedNode | undefined>();
  for (const node of nodes) {
    const producers = [...new Set(node.inputs.flatMap((input) => sources.get(producerOf(input)) ?? []))];
    if (node.op === "Identity") sources.set(node.name, producers[0]);
    else if (!WEIGHT.test(node.op) && !/^(Placeholder|ReadVariableOp|NoOp)/.test(node.op)) {
      sources.set(node.name, node);
      forest.set(node, producers);
      for (const { name } of producers)
        readers.set(name, (readers.get(name) ?? new Set<string>()).add(node.name));
    }
  }
  for (const [node, producers] of forest)
    forest.set(
      node,
      producers.filter(({ name }) => readers.get(name)!.size === 1),
    );
  return forest;
}

/** The trees that overlap neither each other nor `covered`. */
function apart(trees: readonly Tree[], covered: ReadonlySet<string>): Tree[] {
  const used = new Set<string>();
  return trees.filter(({ members }) => {
    if (members.some((name) => used.has(name) || covered.has(name))) return false;
    for (const name of members) used.add(name);
    return true;
  });
}

export function repeatedSubgraphs(nodes: readonly AnalyzedNode[]): RepeatedSubgraph[] {
  const forest = forestOf(nodes);
  const byPattern = new Map<string, Tree[]>();
  let trees = new Map<AnalyzedNode, Tree>(
    [...forest.keys()].map((node) => [node, { pattern: node.op, members: [node.name] }]),
  );
  for (let depth = 2; depth <= MAX_DEPTH; depth++) {
    const deeper = new Map(trees);
    for (const [node, children] of forest) {
      const parts = children.map((child) => trees.get(child)!);
      const members = [node.name, ...parts.flatMap((part) => part.members)];
      if (members.length === trees.get(node)!.members.length) continue;
      const tree = { pattern: `${node.op}(${parts.map((part) => part.pattern).join(", ")})`, members };
      deeper.set(node, tree);
      if (!byPattern.has(tree.pattern)) byPattern.set(tree.pattern, []);
      byPattern.get(tree.pattern)!.push(tree);
    }
    trees = deeper;
  }

  const covered = new Set<string>();
  const repeats = (found: readonly Tree[]) => (found.length - 1) * (found[0]?.members.length ?? 0);
  const ranked = [...byPattern.values()]
    .map((found) => apart(found, covered))
    .sort((a, b) => repeats(b) - repeats(a));
  const kept: Tree[][] = [];
  for (const candidates of ranked) {
    const found = apart(candidates, covered);
    if (found.length < 2) continue;
    for (const { members } of found) for (const name of members) covered.add(name);
    if (kept.push(found) === MAX_REPORTED) break;
  }
  return kept
    .sort((a, b) => repeats(b) - repeats(a))
    .map((found) => ({
      pattern: found[0]!.pattern,
      size: found[0]!.members.length,
      count: found.length,
      roots: found.map(({ members }) => members[0]!),
    }));
}
