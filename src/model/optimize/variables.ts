/** Rewrites the ops that take a variable so that they take its value. */

import { cannot, type TensorFlowError } from "../../../ffi/error.ts";
import type { TensorData } from "../../../meta/op_def.ts";
import type { AttrValue, FunctionDef, NodeDef } from "../../../meta/protos/mod.ts";
import { findOpDef } from "../../../meta/registry.ts";
import { show } from "../../../meta/show.ts";
import { attrValue, constNode, makeNode, typeAttr, withoutAttrs } from "../../graphdef/edit.ts";
import { closeBody, openBody } from "../../graphdef/function_body.ts";
import { inlineCalls } from "../../graphdef/inline.ts";
import { byName, controlInputs, dataInputs, type Library } from "../../graphdef/nodes.ts";
import { needed } from "../../graphdef/order.ts";
import { simplify } from "../../graphdef/passes/simplify.ts";
import { shapeProto } from "../../graphdef/shapes.ts";
import { controlOn, outputIndex, producerOf } from "../../graphdef/tensor_names.ts";
import { UniqueNames } from "../../graphdef/unique_names.ts";
import { toData } from "../../tensor/create.ts";

/** A variable that has become a constant. */
export interface Frozen {
  readonly name: string;
  readonly value: TensorData;
  /** A TF1 variable, which most ops take as they would a value. */
  readonly isRef: boolean;
}

export interface Freezing {
  /** Such as `freeze the signature "train"`. */
  readonly attempt: string;
  /** The functions that are rewritten are added to it. */
  readonly library: Library;
  /** A body that needs nothing else, given the arguments that were variables. Its calls have been inlined. */
  withoutState(nodes: readonly NodeDef[], args: ReadonlyMap<string, Frozen>): NodeDef[];
}

type Variables = readonly (Frozen | undefined)[];

const LOOP = /^(Stateless)?While$/;
export const CONTROL_FLOW: RegExp = /^(Stateless)?(While|If|Case)$/;
const RELAY = /^(Ref)?(Identity|Enter|Switch)$/;
/** What was noted of the handles, and of the devices that held them. */
const STALE = /^_(class|output_shapes|input_shapes|handle_\w+|read_only_resource_inputs)$/;

/** `frozen` are the nodes or arguments that were variables. The calls among `nodes` have been inlined. */
export function readAsValues(
  nodes: readonly NodeDef[],
  frozen: ReadonlyMap<string, Frozen>,
  freezing: Freezing,
): NodeDef[] {
  const known = byName(nodes);
  const taken = new UniqueNames(known.keys());
  const variableAt = (tensor: string): Frozen | undefined => {
    const node = known.get(producerOf(tensor));
    if (node && RELAY.test(node.op)) {
      const variable = variableAt(node.input[0]!);
      return variable?.isRef && !node.op.startsWith("Ref") ? undefined : variable;
    }
    if (node && (node.op === "IdentityN" || LOOP.test(node.op))) {
      const variable = variableAt(node.input[outputIndex(tensor)]!);
      return variable?.isRef ? undefined : variable;
    }
    return frozen.get(producerOf(tensor));
  };
  return nodes.flatMap((given) => {
    const { experimental_debug_info: _, experimental_type: __, ...bare } = given;
    const node = withoutAttrs({ ...bare, device: "" }, STALE);
    const variables = dataInputs(node).map(variableAt);
    if (CONTROL_FLOW.test(node.op)) return specialize(node, variables, freezing);
    const variable = variables.find((variable, i) => variable && (!variable.isRef || takesRef(node, i)));
    if (!variable) return node;
    const rewritten = onValue(node, variables, taken);
    if (rewritten) return rewritten;
    const verb = /Assign|Apply|Scatter|CountUpTo/.test(node.op) ? "assigns to" : "needs the handle of";
    throw refusal(freezing, `it ${verb} the variable ${show(variable.name)}, with ${node.op}`);
  });
}

export function refusal({ attempt }: Pick<Freezing, "attempt">, found: string): TensorFlowError {
  const advice = "A frozen graph has no state and no files: choose another signature, or keep the SavedModel";
  return cannot(attempt, `${found}. ${advice}`, { code: "FAILED_PRECONDITION" });
}

const takesRef = ({ op }: NodeDef, index: number) => findOpDef(op)?.inputs[index]?.isRef;

function onValue(node: NodeDef, variables: Variables, taken: UniqueNames): NodeDef[] | undefined {
  const { name, op, attr, input } = node;
  if (op === "IdentityN") return [{ ...node, attr: { T: retyped(attr.T!, variables) } }];
  if (!variables[0]) return undefined;
  const T = typeAttr(variables[0].value.dtype);
  if (RELAY.test(op)) return [{ ...node, op: op.replace(/^Ref/, ""), attr: { ...attr, T } }];
  switch (op) {
    case "ReadVariableOp":
      return [{ ...node, op: "Identity", attr: { T } }];
    case "VariableShape":
      return [{ ...node, op: "Shape", attr: { ...attr, T } }];
    case "ResourceGatherNd":
      return [{ ...node, op: "GatherNd", attr: { Tparams: T, Tindices: attr.Tindices! } }];
    case "ResourceGather": {
      const batch_dims = attr.batch_dims ?? attrValue({ i: 0 });
      const axis = constNode(taken.claim(`${name}/axis`), toData(batch_dims.i ?? 0n, { dtype: "int64" }));
      const attrs = { Tparams: T, Tindices: attr.Tindices!, Taxis: typeAttr("int64"), batch_dims };
      return [
        // The wait puts the constant in the frame of a TF1 loop.
        { ...axis, input: [controlOn(input[0]!)] },
        { ...node, op: "GatherV2", input: input.toSpliced(2, 0, axis.name), attr: attrs },
      ];
    }
    case "VarIsInitializedOp":
    case "IsVariableInitialized":
      return [{ ...constNode(name, toData(true, {})), input: [controlOn(input[0]!)] }];
    case "DisableCopyOnRead":
      return [makeNode(name, { op: "NoOp", input: controlInputs(node) })];
    default:
      return undefined;
  }
}

function retyped({ list }: AttrValue, variables: Variables): AttrValue {
  const type = list!.type.map((code, i) => (variables[i] ? typeAttr(variables[i].value.dtype).type! : code));
  return attrValue({ list: { type } });
}

/** A loop or a branch, with functions of its own that take values. */
function specialize(node: NodeDef, inputs: Variables, freezing: Freezing): NodeDef {
  const isLoop = LOOP.test(node.op);
  const variables = inputs.slice(isLoop ? 0 : 1).map((variable) => (variable?.isRef ? undefined : variable));
  const attr = { ...node.attr };
  for (const [key, { func, list }] of Object.entries(attr)) {
    const copy = ({ name }: { name: string }) => ({
      name: freezeFunction(name, { variables, returnsThem: key === "body" }, freezing),
    });
    if (func) attr[key] = attrValue({ func: copy(func) });
    else if (list?.func.length) attr[key] = attrValue({ list: { func: list.func.map(copy) } });
  }
  const types = isLoop ? "T" : "Tin";
  attr[types] = retyped(attr[types]!, variables);
  const shapes = isLoop && attr.output_shapes?.list?.shape;
  if (shapes) {
    const shape = shapes.map((old, i) => (variables[i] ? shapeProto(variables[i].value.shape) : old));
    attr.output_shapes = attrValue({ list: { shape } });
  }
  return { ...node, attr };
}

/** Adds a copy of a function to the library, and gives its name. */
function freezeFunction(
  name: string,
  { variables, returnsThem }: { variables: Variables; returnsThem: boolean },
  freezing: Freezing,
): string {
  const { library, attempt } = freezing;
  const fn = library.get(name);
  if (!fn) throw cannot(attempt, `it has no function ${show(name)}`, { code: "DATA_LOSS" });
  const { input_arg, output_arg } = fn.signature!;
  const frozen = new Map(input_arg.flatMap(({ name }, i) => (variables[i] ? [[name, variables[i]]] : [])));
  const body = openBody(fn, library);
  const roots = [...body.results, ...body.targets];
  const nodes = freezing.withoutState(needed(inlineCalls(body.nodes, library, attempt), roots), frozen);
  const asValues = (args: typeof input_arg) =>
    args.map((arg, i) =>
      variables[i] ? { ...arg, type: typeAttr(variables[i].value.dtype).type!, handle_data: [] } : arg,
    );
  const signature = {
    ...fn.signature!,
    name: `${name}_frozen_${library.size}`,
    input_arg: asValues(input_arg),
    output_arg: returnsThem ? asValues(output_arg) : output_arg,
  };
  const bare: FunctionDef = { ...fn, signature, attr: {}, arg_attr: {}, resource_arg_unique_id: {} };
  library.set(signature.name, closeBody(bare, { ...body, nodes: simplify(nodes, roots) }, library));
  return signature.name;
}
