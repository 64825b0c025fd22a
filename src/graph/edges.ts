/** Following and rewiring the edges between nodes. C checks neither indexes, dtypes nor cycles. */
import { invalid, TensorFlowError } from "../../ffi/error.ts";
import { Slots } from "../../ffi/memory.ts";
import { checked } from "../../ffi/status.ts";
import { graphs } from "../../ffi/symbols/graph.ts";
import { edits } from "../../ffi/symbols/graph_edit.ts";
import { DTYPES } from "../../meta/dtypes.ts";
import { show } from "../../meta/show.ts";
import { inputEndpoints, nodeOf, pointerOf } from "./internals.ts";
import type { Endpoint } from "./node_output.ts";
import type { Operation } from "./operation.ts";

/** A node that reads a tensor, and which of its inputs does. */
export interface Consumer {
  readonly operation: Operation;
  readonly index: number;
}

function checkIndex(attempt: string, index: number, count: number): void {
  if (Number.isInteger(index) && index >= 0 && index < count) return;
  throw new TensorFlowError("OUT_OF_RANGE", `Cannot ${attempt}: it has ${count || "none"}, counted from 0`);
}

export function controlEdges(operation: Operation, side: "Inputs" | "Outputs"): Operation[] {
  const length = edits[`TF_OperationNumControl${side}`](pointerOf(operation));
  if (length === 0) return [];
  const array = new Slots(length);
  edits[`TF_OperationGetControl${side}`](pointerOf(operation), array.bytes, length);
  const { state } = nodeOf(operation);
  return Array.from({ length }, (_, i) => state.operationAt(array.pointer(i))).sort(byName);
}

export function consumersOf(operation: Operation, output: number): Consumer[] {
  const { state, endpoints } = nodeOf(operation);
  checkIndex(`find the consumers of output ${show(output)} of ${operation.name}`, output, endpoints.length);
  const length = edits.TF_OperationOutputNumConsumers(pointerOf(operation), output);
  const array = new Slots(2 * length);
  edits.TF_OperationOutputConsumers(pointerOf(operation), output, array.bytes, length);
  return Array.from({ length }, (_, i) => ({
    operation: state.operationAt(array.pointer(2 * i)),
    index: array.int(2 * i + 1),
  })).sort((a, b) => byName(a.operation, b.operation) || a.index - b.index);
}

/** C keeps edges in a set, whose order varies from run to run. */
function byName(a: Operation, b: Operation): number {
  return a.name < b.name ? -1 : Number(a.name > b.name);
}

export function updateInput(operation: Operation, index: number, source: Endpoint): void {
  const attempt = `make ${source.name} input ${show(index)} of ${operation.name}`;
  const node = pointerOf(operation);
  checkIndex(attempt, index, graphs.TF_OperationNumInputs(node));
  const { dtype } = inputEndpoints(operation)[index]!;
  if (source.dtype !== dtype)
    throw invalid(`Cannot ${attempt}: it is ${source.dtype}, and the input is ${dtype}`);
  const wanted = edits.TF_OperationInputType(node, index);
  if (
    wanted !== DTYPES[dtype].code &&
    wanted !== graphs.TF_OperationOutputType(pointerOf(source.operation), source.index)
  ) {
    throw invalid(`Cannot ${attempt}: that input takes a reference, such as the output of VariableV2`);
  }
  // The one cycle that TensorFlow runs is a loop's.
  const closesLoop = endsIteration(source.operation) && /^(Ref)?Merge$/.test(operation.type);
  if (!closesLoop) refuseCycle(attempt, source.operation, operation);
  checked(attempt, (status) =>
    edits.TF_UpdateEdge(source.state.pointer, pointerOf(source.operation), source.index, node, index, status),
  );
}

export function addControlInput(operation: Operation, source: Operation): void {
  refuseCycle(`make ${operation.name} wait for ${source.name}`, source, operation);
  edits.TF_AddOperationControlInput(nodeOf(operation).state.pointer, pointerOf(operation), pointerOf(source));
}

function endsIteration({ type }: Operation): boolean {
  return type === "NextIteration" || type === "RefNextIteration";
}

function before(operation: Operation): Operation[] {
  const sources = [...inputEndpoints(operation).map((input) => input.operation), ...operation.controlInputs];
  return sources.filter((source) => !endsIteration(source));
}

function after(operation: Operation): Operation[] {
  if (endsIteration(operation)) return [];
  const consumers = nodeOf(operation).endpoints.flatMap(({ index }) => consumersOf(operation, index));
  return [...consumers.map((consumer) => consumer.operation), ...operation.controlOutputs];
}

/** Searches from both ends in step, so an edit costs only the smaller side of the graph. */
function refuseCycle(attempt: string, from: Operation, to: Operation): void {
  const [ancestors, descendants] = [new Set([from]), new Set([to])];
  const [back, forth] = [ancestors.values(), descendants.values()];
  while (!ancestors.has(to) && !descendants.has(from)) {
    const [ancestor, descendant] = [back.next().value, forth.next().value];
    if (!ancestor || !descendant) return;
    for (const next of before(ancestor)) ancestors.add(next);
    for (const next of after(descendant)) descendants.add(next);
  }
  throw invalid(`Cannot ${attempt}: ${from.name} depends on ${to.name}, so the graph would have a cycle`);
}
