/** TF2 restores by one call. Most such functions only assign, which is much quicker done without them. */
import { decode, type NodeDef } from "../../../../meta/protos/mod.ts";
import { byName } from "../../../graphdef/nodes.ts";
import { parseTensorName, producerOf } from "../../../graphdef/tensor_names.ts";
import type { NodeOutline } from "../../graph_outline.ts";
import { viewOf } from "../../message_view.ts";
import type { MetaGraph } from "./meta_graph.ts";

/** A variable's node, and where the checkpoint has its value. */
export interface Restore {
  readonly node: NodeOutline;
  readonly key: string;
  /** The part of a partitioned variable, as `RestoreV2` spells it. */
  readonly slice?: string;
}

const PLAIN_OPS = new Set(["Const", "RestoreV2", "Identity", "AssignVariableOp", "NoOp"]);

/** What the SaverDef's restore op assigns, or `undefined` if it does anything else, such as fill a table. */
export function plainRestores({ graph, saver }: MetaGraph): Restore[] | undefined {
  const outer = new Map(graph.nodes.map((node) => [node.name, node]));
  const call = outer.get(producerOf(saver?.restore_op_name ?? ""));
  if (call?.op !== "StatefulPartitionedCall") return undefined;
  const callee = call.callee();
  const functions = viewOf("GraphDef", graph.bytes).message("library").messages("function");
  const found = functions.find((fn) => fn.message("signature").string("name") === callee);
  const fn = found && decode("FunctionDef", found.bytes);
  if (!fn?.node_def.every(({ op }) => PLAIN_OPS.has(op))) return undefined;

  const inputs = call.inputs();
  const variables = new Map(
    fn.signature!.input_arg.map(({ name }, i) => [name, outer.get(producerOf(inputs[i] ?? ""))]),
  );
  const body = byName(fn.node_def);
  const producer = (tensor = "") => body.get(producerOf(tensor));
  const textAt = (tensor: string | undefined, index: number) => {
    const bytes = producer(tensor)?.attr.value?.tensor?.string_val[index];
    return bytes && new TextDecoder().decode(bytes);
  };
  const restoreOf = ({ input: [handle, value] }: NodeDef): Restore | undefined => {
    const source = producer(value)?.op === "Identity" ? producer(value)!.input[0] : value;
    const [node, reader] = [variables.get(handle!), producer(source)];
    if (node?.op !== "VarHandleOp" || reader?.op !== "RestoreV2") return undefined;
    const { index } = parseTensorName(source!);
    const [key, slice] = [textAt(reader.input[1], index), textAt(reader.input[2], index)];
    return key === undefined || slice === undefined ? undefined : { node, key, slice };
  };
  const restores = fn.node_def.filter(({ op }) => op === "AssignVariableOp").map(restoreOf);
  return restores.every((restore) => restore !== undefined) ? restores : undefined;
}
