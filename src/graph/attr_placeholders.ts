/** Makes a function generic in its attrs. A graph's nodes need real values, so its FunctionDef is rewritten. */
import { invalid } from "../../ffi/error.ts";
import { DTYPES, type DType, isDType } from "../../meta/dtypes.ts";
import { inferredAttrs } from "../../meta/op_def.ts";
import { create, decode, encode, type Messages } from "../../meta/protos/mod.ts";
import { findOpDef } from "../../meta/registry.ts";
import { show } from "../../meta/show.ts";
import { operationOf } from "./endpoints.ts";
import { type GraphFunction, importFunction } from "./graph_function.ts";
import type { GraphState } from "./graph_state.ts";
import { declaredAttr } from "./node_attrs.ts";
import type { Operation } from "./operation.ts";
import type { NodeLike } from "./scopes.ts";

/**
 * A function's own attrs, by name. A dtype makes the attr stand for every use of that dtype, and
 * `{ node, attr }` for one attr of one node, whose present value becomes the default.
 */
export type AttrPlaceholders = Readonly<
  Record<string, DType | { readonly node: NodeLike; readonly attr: string }>
>;

type FunctionDef = Messages["FunctionDef"];

/** `nodes` are those of the function's body, in its order, as C may have renamed them. */
export function withPlaceholders(
  concrete: GraphFunction,
  {
    state,
    nodes,
    placeholders,
  }: { state: GraphState; nodes: readonly Operation[]; placeholders: AttrPlaceholders },
): GraphFunction {
  const def = decode("FunctionDef", concrete.toBytes());
  if (typeof placeholders !== "object" || !placeholders || Array.isArray(placeholders)) {
    throw invalid(
      `Cannot make ${concrete.name} generic: placeholders must be an object, not ${show(placeholders)}`,
    );
  }
  for (const [name, target] of Object.entries(placeholders)) {
    const attempt = `make ${concrete.name} generic in ${show(name)}`;
    if (!/^[A-Za-z]\w*$/.test(name)) throw invalid(`Cannot ${attempt}: that is not the name of an attr`);
    if (isDType(target)) {
      openDType(def, { name, dtype: target }, attempt);
      continue;
    }
    if (typeof target?.attr !== "string") {
      throw invalid(`Cannot ${attempt}: it takes a dtype or { node, attr }, not ${show(target)}`);
    }
    const operation = operationOf(state.graph, target.node);
    const node = def.node_def[nodes.indexOf(operation)];
    if (!node) throw invalid(`Cannot ${attempt}: ${operation.name} is not in its body`);
    const attr = declaredAttr(operation, target.attr, attempt);
    const op = findOpDef(operation.type);
    if (!attr || (op && inferredAttrs(op).has(attr.name))) {
      throw invalid(`Cannot ${attempt}: ${target.attr} of ${operation.name} is not for a caller to choose`);
    }
    def.signature!.attr.push(
      create("OpDef.AttrDef", { name, type: attr.type, default_value: node.attr[attr.name] }),
    );
    node.attr[attr.name] = create("AttrValue", { placeholder: name });
  }
  return importFunction(
    encode("FunctionDef", def),
    [...state.functions.values()],
    `make ${concrete.name} generic`,
  );
}

function openDType(def: FunctionDef, { name, dtype }: { name: string; dtype: DType }, attempt: string): void {
  const { code } = DTYPES[dtype];
  const signature = def.signature!;
  signature.attr.push(create("OpDef.AttrDef", { name, type: "type" }));
  for (const arg of [...signature.input_arg, ...signature.output_arg]) {
    if (arg.type === code) Object.assign(arg, { type: 0, type_attr: name });
  }
  const open = create("AttrValue", { placeholder: name });
  const constants: string[] = [];
  for (const node of def.node_def) {
    for (const [key, value] of Object.entries(node.attr)) {
      if (value.list?.type.includes(code)) {
        throw invalid(
          `Cannot ${attempt}: ${node.name} has ${dtype} in the list ${key}, which cannot be left open`,
        );
      }
      if (value.type !== code) continue;
      if (node.op === "Const") constants.push(node.name);
      else node.attr[key] = open;
    }
  }

  // A constant keeps its dtype, and is read through a Cast.
  const taken = new Set(def.node_def.map((node) => node.name));
  const casts = new Map<string, string>();
  const added = constants.map((constant) => {
    let cast = `${constant}/Cast`;
    while (taken.has(cast)) cast += "_";
    casts.set(`${constant}:output:0`, `${cast}:y:0`);
    const attr = { SrcT: { type: code }, DstT: open, Truncate: { b: false } };
    return create("NodeDef", { name: cast, op: "Cast", input: [`${constant}:output:0`], attr });
  });
  for (const node of def.node_def) node.input = node.input.map((input) => casts.get(input) ?? input);
  for (const [key, output] of Object.entries(def.ret)) def.ret[key] = casts.get(output) ?? output;
  def.node_def = def.node_def.concat(added);
}
