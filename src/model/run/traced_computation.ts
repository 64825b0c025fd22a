/** What a model's compiled function computes, and whether it changes a variable. */
import type { TensorData } from "../../../meta/op_def.ts";
import { create, decode, type FunctionDef, type NodeDef } from "../../../meta/protos/mod.ts";
import type { Program } from "../../function/program.ts";
import type { NativeFunction } from "../../graph/function_library.ts";
import { functionDefOf, nativeOf } from "../../graph/graph_function.ts";
import { constNode, makeNode, placeholderNode } from "../../graphdef/edit.ts";
import { raw } from "../../ops/raw.ts";
import { backingOf, dataOf, type Tensor } from "../../tensor/tensor.ts";
import { writesVariable } from "../graph/state_ops.ts";
import type { Computation } from "./runner.ts";

const definitionOf = ({ allocation }: NativeFunction): FunctionDef =>
  decode("FunctionDef", functionDefOf(allocation.pointer));

/** Whether it changes no variable, and hands out no means to. */
export function isReadOnly({ trace, resultTypes }: Program): boolean {
  if (resultTypes.some(({ dtype }) => dtype === "resource" || dtype === "variant")) return false;
  const inner = [...trace.state.functions.values()].flatMap((fn) => definitionOf(fn).node_def);
  const ops = [...trace.effects.required.map(({ type }) => type), ...inner.map(({ op }) => op)];
  return !ops.some(writesVariable);
}

/** A graph that calls the program, with a node for each of its params and captures. */
export function computationOf(program: Program): Computation {
  const { trace, captures, inputTypes, resultTypes } = program;
  const fn = program.function();
  const port = (tensor: string, { dtype, shape }: (typeof inputTypes)[number]) => ({
    name: tensor,
    tensor,
    dtype,
    shape,
  });
  const inputs = trace.params.map((_, i) => port(`param_${i}`, inputTypes[i]!));
  const outputs = resultTypes.map((type, i) => port(`call:${i}`, type));
  const captured = new Map(captures.map((capture, i) => [`capture_${i}`, capture]));
  const args = [
    ...inputs.map((input) => placeholderNode(input.name, input)),
    ...[...captured].map(([name, capture]) => nodeFor(name, capture)),
  ];
  const graph = create("GraphDef", { versions: { producer: trace.state.graph.versions.producer } });
  graph.node = [...args, makeNode("call", { op: fn.name, input: args.map(({ name }) => name) })];
  graph.library = {
    ...create("FunctionDefLibrary", {}),
    function: [...nativeOf(fn).closure()].map(definitionOf),
  };
  return {
    graph,
    signature: { name: trace.name, inputs, outputs, targets: [] },
    read: (names) => ({ now: () => names.map((name) => readVariable(captured.get(name)!)) }),
  };
}

/** Throws for a handle other than a variable's. */
function nodeFor(name: string, capture: Tensor): NodeDef {
  const contents = capture.dtype === "resource" && backingOf(capture).contents;
  return contents
    ? { ...placeholderNode(name, contents), op: "VarHandleOp" }
    : constNode(name, dataOf(capture));
}

function readVariable(handle: Tensor): TensorData {
  using value = raw.ReadVariableOp(handle, { dtype: backingOf(handle).contents!.dtype }) as Tensor;
  return dataOf(value);
}
