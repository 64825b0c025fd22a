/** Inlines function calls, as TensorFlow infers no shapes through one. */
import { TensorFlowError } from "../../../ffi/error.ts";
import { encodeAttr } from "../../../meta/attr_value.ts";
import { decode, encode, type FunctionDef, type NodeDef } from "../../../meta/protos/mod.ts";
import { opDef } from "../../../meta/registry.ts";
import { byName, dataInputs, inOrder, producerOf } from "../../model/nodes.ts";
import { ATTEMPT, type Subject } from "./source.ts";

/** A GraphDef of only the nodes that are needed, with no control edges. */
export interface Flat {
  readonly bytes: Uint8Array;
  readonly outputs: readonly string[];
  /** The loops and conditionals whose functions were copied in beside them, once each. */
  readonly opened: ReadonlySet<string>;
}

/** Calls within calls can multiply a small file's nodes without bound. */
const MAX_NODES = 1_000_000;
const MAX_DEPTH = 100;

const withIndex = (tensor: string): string => (tensor.includes(":") ? tensor : `${tensor}:0`);

/** The functions that a loop or a conditional may run. */
function bodiesOf({ op, attr }: NodeDef): string[] {
  if (!/^(Stateless)?(While|If|Case)$/.test(op)) return [];
  const refs =
    attr.branches?.list?.func ??
    ["cond", "body", "then_branch", "else_branch"].flatMap((name) => attr[name]?.func ?? []);
  return refs.map(({ name }) => name);
}

/** Where an output arg starts among a node's outputs. */
function offsetOf({ op, attr }: NodeDef, name: string): number {
  let offset = 0;
  for (const arg of opDef(op).outputs) {
    if (arg.name === name) break;
    if (arg.numberAttr) offset += Number(attr[arg.numberAttr]?.i ?? 1);
    else offset += arg.typeListAttr ? (attr[arg.typeListAttr]?.list?.type.length ?? 0) : 1;
  }
  return offset;
}

export function flatten(
  { graph, inputs, outputs, targets }: Subject,
  { openBodies }: { openBodies: boolean },
): Flat {
  const functions = new Map(graph.library?.function.map((fn) => [fn.signature!.name, fn]));
  const node: Partial<NodeDef>[] = [];
  const opened = new Set<string>();
  const taken = new Set<string>();
  let visited = 0;

  const unique = (wanted: string): string => {
    let name = wanted;
    while (taken.has(name)) name = `${wanted}_${visited++}`;
    taken.add(name);
    return name;
  };

  const inline = (fn: FunctionDef, args: readonly string[], path: readonly string[]): string[] => {
    const { input_arg, output_arg } = fn.signature!;
    return copy(fn.node_def, {
      path,
      given: new Map(input_arg.map(({ name }, i) => [`${name}:0`, args[i]!])),
      results: output_arg.map(({ name }) => fn.ret[name]!),
      effects: Object.values(fn.control_ret),
    });
  };

  const copy = (
    all: readonly NodeDef[],
    {
      path,
      given,
      results,
      effects,
    }: {
      path: readonly string[];
      given: ReadonlyMap<string, string>;
      results: readonly string[];
      effects: readonly string[];
    },
  ): string[] => {
    const nodes = byName(all);
    const roots = [...effects.map((name) => `^${name}`), ...results];
    const order = inOrder(nodes, roots, (input) => given.has(withIndex(input.replace("^", ""))));
    visited += order.length;
    if (visited > MAX_NODES || path.length > MAX_DEPTH) {
      throw new TensorFlowError(
        "RESOURCE_EXHAUSTED",
        `Cannot ${ATTEMPT}: inlined, it has over ${MAX_NODES} nodes, or calls nested over ${MAX_DEPTH} deep. Ask for fewer outputs`,
      );
    }
    const names = new Map(order.map(({ name }) => [name, unique([...path, name].join("/"))]));
    const returned = new Map<string, string[]>();
    const resultsOf = (call: NodeDef): string[] | undefined => {
      const fn = functions.get(
        call.op.endsWith("PartitionedCall") ? (call.attr.f?.func?.name ?? "") : call.op,
      );
      // A function with attrs is a template, which only TensorFlow instantiates.
      if (fn && fn.signature!.attr.length === 0 && !returned.has(call.name))
        returned.set(call.name, inline(fn, dataInputs(call).map(resolve), [...path, call.name]));
      return returned.get(call.name);
    };
    const resolve = (input: string): string => {
      const known = given.get(withIndex(input));
      if (known) return known;
      const [name, arg = "0", within] = input.split(":");
      const from = nodes.get(name!)!;
      const start = () =>
        functions.get(from.op)?.signature?.output_arg.findIndex((output) => output.name === arg) ??
        offsetOf(from, arg);
      const index = within === undefined ? Number(arg) : start() + Number(within);
      return resultsOf(from)?.[index] ?? `${names.get(name!)}:${index}`;
    };
    for (const original of order) {
      if (resultsOf(original)) continue;
      const name = names.get(original.name)!;
      const input = dataInputs(original).map(resolve);
      const args = original.op.endsWith("While") ? input : input.slice(1);
      for (const body of openBodies ? bodiesOf(original) : []) {
        if (!functions.has(body)) continue;
        inline(functions.get(body)!, args, [...path, original.name, body]);
        opened.add(name);
      }
      const { _class, ...attr } = original.attr;
      node.push({ name, op: original.op, input, attr });
    }
    return results.map(resolve);
  };

  const given = new Map<string, string>();
  for (const { tensor, dtype, shape } of inputs) {
    const name = unique(producerOf(tensor));
    const attr = {
      dtype: decode("AttrValue", encodeAttr("type", dtype)),
      shape: decode("AttrValue", encodeAttr("shape", shape)),
    };
    node.push({ name, op: "Placeholder", attr });
    given.set(withIndex(tensor), `${name}:0`);
  }
  const results = copy(graph.node, {
    path: [],
    given,
    results: outputs.map(({ tensor }) => tensor),
    effects: targets,
  });
  return {
    bytes: encode("GraphDef", { node, library: graph.library, versions: graph.versions }),
    outputs: results,
    opened,
  };
}
