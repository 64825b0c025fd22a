/** Writes a GraphDef with one copy of its large constants. A writer that grows as it goes makes about five. */
import { WireWriter } from "../wire.ts";
import { MessageWriter } from "./message_writer.ts";
import { schemaOf } from "./schema.ts";
import type { GraphDef, NodeDef } from "./types.ts";

const LARGE_BYTES = 16_384;

function isLarge(node: NodeDef | undefined): boolean {
  const content = node?.attr?.value?.tensor?.tensor_content;
  return content instanceof Uint8Array && content.length >= LARGE_BYTES;
}

export const hasLargeConstants = (graph: GraphDef | undefined): boolean =>
  Array.isArray(graph?.node) && graph.node.some(isLarge);

const idOf = (type: string, field: string) => schemaOf(type).byName.get(field)!.id;

/** Two messages end to end read as one, so a message can be written in parts. */
const part = (type: string, fields: object) =>
  new WireWriter().raw(new MessageWriter().write(schemaOf(type), fields));

export function writeLargeGraph({ node: nodes, ...rest }: GraphDef): Uint8Array {
  const graph = new WireWriter();
  for (const node of nodes)
    graph.bytes(idOf("GraphDef", "node"), isLarge(node) ? largeNode(node) : part("NodeDef", node));
  return graph.raw(part("GraphDef", rest).finish()).finish();
}

function largeNode({ attr: { value, ...attr }, ...node }: NodeDef): WireWriter {
  const { tensor_content, ...head } = value!.tensor!;
  const tensor = part("TensorProto", head).bytes(idOf("TensorProto", "tensor_content"), tensor_content);
  const attrValue = new WireWriter().bytes(idOf("AttrValue", "tensor"), tensor);
  const entry = new WireWriter().bytes(1, "value").bytes(2, attrValue);
  return part("NodeDef", { ...node, attr }).bytes(idOf("NodeDef", "attr"), entry);
}
