/** Replaces calls by the nodes of their functions. */

import { TensorFlowError } from "../../../ffi/error.ts";
import type { NodeDef } from "../../../meta/protos/mod.ts";
import { show } from "../../../meta/show.ts";
import { controlInputs, dataInputs, isControl, producerOf } from "../nodes.ts";
import { attrValue, freshName, makeNode, mapInputs, renamed } from "./edit.ts";
import { functionNamed, type Library, openBody } from "./function_body.ts";

/** A call leaves an `IdentityN` of its own name, so that its consumers need no change. */
export function inlineCalls(nodes: readonly NodeDef[], library: Library): NodeDef[] {
  const taken = new Set(nodes.map(({ name }) => name));

  function expand(call: NodeDef, callers: readonly string[]): NodeDef[] {
    const callee = /^(Stateful)?PartitionedCall$/.test(call.op) ? call.attr.f!.func!.name : call.op;
    if (callee === call.op && !library.has(callee)) return [call];
    if (callers.includes(callee))
      throw new TensorFlowError("UNIMPLEMENTED", `Cannot freeze the model: ${show(callee)} calls itself`);
    const fn = functionNamed(callee, library);
    const { input_arg, output_arg } = fn.signature!;
    const body = openBody(fn, library);
    const given = dataInputs(call);
    const args = new Map(input_arg.map(({ name }, i) => [name, given[i]!]));
    const names = new Map(body.nodes.map(({ name }) => [name, freshName(`${call.name}/${name}`, taken)]));
    const outer = (input: string) => {
      const arg = args.get(producerOf(input));
      if (arg === undefined) return renamed(input, (name) => names.get(name)!);
      return isControl(input) ? `^${producerOf(arg)}` : arg;
    };
    const waits = controlInputs(call);
    const inner = body.nodes.flatMap((node) => {
      const isFirst = node.input.every((input) => args.has(producerOf(input)));
      const input = [...node.input.map(outer), ...(isFirst ? waits : [])];
      return expand({ ...node, name: names.get(node.name)!, input }, [...callers, callee]);
    });
    const end = makeNode(call.name, {
      input: [...body.results, ...body.targets.map((name) => `^${name}`)].map(outer).concat(waits),
      ...(output_arg.length === 0
        ? { op: "NoOp" }
        : {
            op: "IdentityN",
            attr: { T: attrValue({ list: { type: output_arg.map(({ type }) => type) } }) },
          }),
    });
    return [...inner, mapInputs(end, (input) => input)];
  }

  return nodes.flatMap((node) => expand(node, []));
}
