/** A frozen graph names no init op, so the nodes that fill its tables are found by what they are. */
import { isControl, producerOf } from "../../../graphdef/tensor_names.ts";
import { dependenciesIn, type GraphOutline, type NodeOutline } from "../../graph_outline.ts";

const FILLS_A_TABLE = /^(InitializeTable|LookupTableImport)/;
/** The name that TF1's `tables_initializer` gives its group. */
const INIT_GROUP = /(^|\/)init_all_tables(_\d+)?$/;
const NEEDS_A_FEED = /^(Placeholder(V2)?|Restore(V2|Slice)?)$/;

/** The nodes that fill the tables which `outputs` use, and that running `outputs` would not run. */
export function tableInitializers(outline: GraphOutline, outputs: readonly string[]): string[] {
  const groups = outline.nodes.filter(({ name, op }) => op === "NoOp" && INIT_GROUP.test(name));
  const grouped = new Set(groups.flatMap((group) => group.inputs().filter(isControl).map(producerOf)));
  const candidates = outline.nodes.filter(({ name, op }) => grouped.has(name) || FILLS_A_TABLE.test(op));
  if (candidates.length === 0) return [];
  const dependencies = dependenciesIn(outline);
  const needed = dependencies(outputs);
  const fillsNeeded = (node: NodeOutline) => {
    const sources = [...dependencies([node.name])];
    const isUsed = sources.some((source) => source.op !== "Const" && needed.has(source));
    return isUsed && !sources.some(({ op }) => NEEDS_A_FEED.test(op));
  };
  return candidates.filter((node) => !needed.has(node) && fillsNeeded(node)).map(({ name }) => name);
}
