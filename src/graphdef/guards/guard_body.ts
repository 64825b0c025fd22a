/** Guards the nodes of a graph or of a function, in place. */
import { restate } from "../../../ffi/error.ts";
import type { Attrs, OpDef } from "../../../meta/op_def.ts";
import { create, decode, type NodeDef } from "../../../meta/protos/mod.ts";
import { findOpDef } from "../../../meta/registry.ts";
import { assertGuard } from "../../ops/guards/assertions.ts";
import { guardFor } from "../../ops/guards.ts";
import { encodeCallAttr } from "../../ops/native_attrs.ts";
import { GRAPH_WORKAROUNDS } from "../../ops/one_dnn/mod.ts";
import { settled } from "../../ops/one_dnn/workaround.ts";
import type { Call } from "../../ops/plan.ts";
import { settle, typesOfArg } from "../../ops/settle.ts";
import { attrsOf, controlInputs, dataInputs } from "../nodes.ts";
import { producerOf } from "../tensor_names.ts";
import { UniqueNames } from "../unique_names.ts";
import { Body, type Given, NamedValue } from "./body.ts";

/** Grappler does not fuse a convolution that waits for a node, so its input waits instead. */
const FUSES = /^(Conv[23]D|DepthwiseConv2dNative)$/;

/** Whether nodes of this op may need an assertion, or a workaround for oneDNN. */
export const isGuardedOp = (op: string): boolean => guardFor(op) !== undefined || GRAPH_WORKAROUNDS.has(op);

/** Whether it changed anything. */
export function guardBody(nodes: NodeDef[], given: ReadonlyMap<string, Given>, isFunction: boolean): boolean {
  const guarded = nodes.filter(({ op }) => isGuardedOp(op));
  if (guarded.length === 0) return false;
  const count = nodes.length;
  let hasReplaced = false;
  const body = new Body(nodes, given);
  const names = new UniqueNames([], { isTaken: (name) => body.nodes.has(name) || given.has(name) });
  const hasFrames = nodes.some(({ op }) => op === "Enter" || op === "RefEnter");

  function append(name: string, call: Call, input: string[]) {
    const node = create("NodeDef", {
      name: names.claim(name),
      op: call.def.name,
      input,
      attr: attrProtos(call),
    });
    nodes.push(node);
    const inArgs = call.def.outputs.flatMap((arg, at) =>
      Array.from({ length: call.outputCounts[at]! }, (_, i) => `${arg.name}:${i}`),
    );
    const outputs = call.outputTypes.map(
      (dtype, i) => new NamedValue(body, `${node.name}:${isFunction ? inArgs[i] : i}`, dtype),
    );
    return { node: `^${node.name}`, outputs };
  }

  function workAround(node: NodeDef, { call, inputs }: NodeCall): void {
    const waits = controlInputs(node);
    const namesOf = (values: NamedValue[]) => [...values.map(({ name }) => name), ...waits];
    const last = GRAPH_WORKAROUNDS.get(node.op)?.(call, inputs, {
      shapeOf: ({ shape }) => shape,
      add(...application) {
        const [one, from] = settled(application);
        return append(`${node.name}/${one.def.name}`, one, namesOf(from)).outputs[0]!;
      },
    });
    if (!last) return;
    const [instead, from] = settled(last);
    const notes = Object.entries(node.attr).filter(([key]) => key.startsWith("_"));
    const attr = { ...Object.fromEntries(notes), ...attrProtos(instead) };
    Object.assign(node, { op: instead.def.name, input: namesOf(from), attr });
    hasReplaced = true;
  }

  function guardNode(node: NodeDef, site: NodeCall): void {
    const guard = guardFor(node.op);
    if (!guard || isGuarded(node, body)) return;
    const [first] = site.inputs;
    const add = (op: string, after: string[]) =>
      append(`${node.name}/guard/${op}`, settle(findOpDef(op)!, [first!], undefined), [
        first!.name,
        ...after,
      ]);
    let inFrame: string[] | undefined;
    const last = assertGuard<NamedValue, string>(guard, site, (call, inputs, after) => {
      // In a TF1 loop, a constant belongs to the loop only if it waits for something that does.
      inFrame ??= hasFrames && first ? [add("Rank", []).node] : [];
      const waits = [...after, ...controlInputs(node), ...(inputs.length === 0 ? inFrame : [])];
      return append(`${node.name}/guard/${call.def.name}`, call, [
        ...inputs.map(({ name }) => name),
        ...waits,
      ]);
    });
    if (!last) return;
    if (FUSES.test(node.op)) node.input[0] = add("Identity", [last]).outputs[0]!.name;
    else node.input.push(last);
  }

  for (const node of guarded) {
    try {
      const site = callOf(node, findOpDef(node.op)!, body);
      if (!site) continue;
      guardNode(node, site);
      workAround(node, site);
    } catch (error) {
      throw restate(error, `load the ${node.op} node ${JSON.stringify(node.name)}`);
    }
  }
  return hasReplaced || nodes.length > count;
}

function attrProtos({ def, attrs }: Call): NodeDef["attr"] {
  return Object.fromEntries(
    Object.entries(attrs).map(([key, value]) => [key, decode("AttrValue", encodeCallAttr(def, key, value))]),
  );
}

type NodeCall = NonNullable<ReturnType<typeof callOf>>;

/** `undefined` for a node with attrs left open, or with too few attrs or inputs, which TensorFlow reports. */
function callOf(node: NodeDef, def: OpDef, body: Body) {
  const found = attrsOf(node, def);
  const attrs: Attrs = Object.fromEntries(
    def.attrs.map(({ name, default: usual }) => [name, name in node.attr ? found[name]! : usual!]),
  );
  if (Object.values(attrs).includes(undefined!)) return undefined;
  const types = def.inputs.map((arg) => typesOfArg(def, arg, attrs));
  const [names, dtypes] = [dataInputs(node), types.flat()];
  if (names.length !== dtypes.length) return undefined;
  const inputs = names.map((name, i) => new NamedValue(body, name, dtypes[i]!));
  return { call: { def, attrs, inputCounts: types.map(({ length }) => length) }, inputs };
}

/** Whether it, or its first input, already waits for a guard's assertion, as in a graph that was saved from here. */
function isGuarded(node: NodeDef, { nodes }: Body): boolean {
  const producer = (input = "") => nodes.get(producerOf(input));
  const gate = producer(node.input[0]);
  return [node, ...(gate?.op === "Identity" ? [gate] : [])].flatMap(controlInputs).some((input) => {
    const assertion = producer(input);
    const text =
      assertion?.op === "Assert" && producer(assertion.input[1])?.attr.value?.tensor?.string_val[0];
    return text && new TextDecoder().decode(text).startsWith(`Cannot run ${node.op}: `);
  });
}
