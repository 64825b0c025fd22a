/** A function's nodes, with inputs spelt as in a graph ("split:1", not "split:output:1"), and back. */

import type { FunctionDef, NodeDef } from "../../meta/protos/mod.ts";
import { findOpDef } from "../../meta/registry.ts";
import { mapInputs } from "./edit.ts";
import { byName, type Library } from "./nodes.ts";
import { isControl, outputIndex, parseTensorName, producerOf } from "./tensor_names.ts";

export interface FunctionBody {
  readonly nodes: NodeDef[];
  readonly results: string[];
  /** The nodes that run for their effect. */
  readonly targets: string[];
}

export function openBody(fn: FunctionDef, library: Library): FunctionBody {
  const nodes = byName(fn.node_def);
  const flat = (input: string) => {
    const { node, arg, index } = parseTensorName(input);
    if (arg === undefined) return input;
    const place = nodes.has(node) ? outputNames(nodes.get(node)!, library).indexOf(`${arg}:${index}`) : -1;
    // Of an op that this library lacks, only the place within the arg is known.
    return `${node}:${place < 0 ? index : place}`;
  };
  return {
    nodes: fn.node_def.map((node) => mapInputs(node, flat)),
    results: fn.signature!.output_arg.map(({ name }) => flat(fn.ret[name] ?? "")),
    targets: Object.values(fn.control_ret),
  };
}

/** `fn` with another body. */
export function closeBody(fn: FunctionDef, body: FunctionBody, library: Library): FunctionDef {
  const nodes = byName(body.nodes);
  const named = (input: string) => {
    const node = isControl(input) ? undefined : nodes.get(producerOf(input));
    return node ? `${node.name}:${outputNames(node, library)[outputIndex(input)]}` : input;
  };
  return {
    ...fn,
    signature: { ...fn.signature!, control_output: body.targets },
    node_def: body.nodes.map((node) => mapInputs(node, named)),
    ret: Object.fromEntries(fn.signature!.output_arg.map(({ name }, i) => [name, named(body.results[i]!)])),
    control_ret: Object.fromEntries(body.targets.map((name) => [name, name])),
  };
}

/** Such as "values:0" and "indices:0", in order. */
function outputNames({ op, attr }: NodeDef, library: Library): string[] {
  const fn = library.get(op);
  if (fn) return fn.signature!.output_arg.map(({ name }) => `${name}:0`);
  const { outputs = [], attrs = [] } = findOpDef(op) ?? {};
  return outputs.flatMap(({ name, numberAttr, typeListAttr }) => {
    const key = numberAttr ?? typeListAttr;
    const given = key === undefined ? 1 : (attr[key]?.list?.type ?? attr[key]?.i);
    const count = given ?? attrs.find((def) => def.name === key)?.default ?? 0;
    const length = Array.isArray(count) ? count.length : Number(count);
    return Array.from({ length }, (_, i) => `${name}:${i}`);
  });
}
