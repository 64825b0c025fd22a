import type { NodeDef } from "../../../meta/protos/mod.ts";
import { isControl, producerOf } from "../tensor_names.ts";

/** The ops with which models prepare their weights. Each has one output, about as large as its inputs. */
const PREPARES =
  /^(Add|AddV2|Sub|Mul|Div|RealDiv|Neg|Sqrt|Rsqrt|Square|Reciprocal|Cast|Dequantize|Identity|StopGradient|Reshape|ExpandDims|Squeeze|Transpose)$/;

/** The nodes that are computed from constants alone, and that the rest read. `nodes` are each after their inputs. */
export function constantResults(nodes: readonly NodeDef[], keep: readonly string[]): string[] {
  const constants = new Map<string, NodeDef>();
  const isConstant = (input: string) => !isControl(input) && constants.has(producerOf(input));
  for (const node of nodes) {
    const mayBe = (node.op === "Const" || PREPARES.test(node.op)) && !keep.includes(node.name);
    if (mayBe && node.input.every(isConstant)) constants.set(node.name, node);
  }
  const read = nodes.flatMap(({ name, input }) => (constants.has(name) ? [] : input.filter(isConstant)));
  return [...new Set(read.map(producerOf))].filter((name) => constants.get(name)!.op !== "Const");
}
