/** Adds the nodes of a GraphDef to a graph. */

import { withBuffer } from "../../ffi/buffer.ts";
import { invalid, TensorFlowError } from "../../ffi/error.ts";
import { cString, readBytes, Slots } from "../../ffi/memory.ts";
import type { Pointer } from "../../ffi/runtime/native.ts";
import { status, takeFailure } from "../../ffi/status.ts";
import { imports } from "../../ffi/symbols/graph_import.ts";
import { show } from "../../meta/show.ts";
import { didYouMean } from "../../meta/suggest.ts";
import { WireReader } from "../../meta/wire.ts";
import { checkChoice, checkOptions } from "../base/options.ts";
import { guardGraphDef } from "../graphdef/guards/mod.ts";
import { canonical, isControl, parseTensorName } from "../graphdef/tensor_names.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { checkNodeName } from "./builder.ts";
import { checkDeviceName } from "./device_name.ts";
import { checkList, operationOf, outputOf } from "./endpoints.ts";
import { NodeDef } from "./fields.ts";
import { type GraphSource, readGraphDef, type SerializedGraph } from "./graph_def.ts";
import type { GraphState } from "./graph_state.ts";
import { undoingFunctions } from "./imported_functions.ts";
import { endpointsIn, pointerOf } from "./internals.ts";
import type { Operation } from "./operation.ts";
import type { NodeLike } from "./scopes.ts";

/** How `graph.import` joins a GraphDef to the graph. Names in the GraphDef are given without the prefix. */
export interface ImportOptions {
  /** Goes before each name, with a slash. */
  readonly prefix?: string;
  /** Tensors of this graph that replace those of the GraphDef. A key "^node" replaces a control input. */
  readonly inputMap?: Readonly<Record<string, NodeLike>>;
  /** Nodes of this graph that the imported ones wait for. */
  readonly controlDependencies?: readonly NodeLike[];
  /** The tensors to give back. */
  readonly outputs?: readonly string[];
  /** The nodes to give back. */
  readonly operations?: readonly string[];
  /** Numbers a name or prefix that is taken, which is else an error. */
  readonly uniqueNames?: boolean;
  /** For the nodes that ask for no device. */
  readonly defaultDevice?: string;
}

/** What `graph.import` was asked to give back. */
export interface ImportResult {
  readonly outputs: Tensor[];
  readonly operations: Operation[];
  /** The keys of `inputMap` that no imported node or returned output uses. */
  readonly unusedMappings: string[];
}

const OPTIONS = [
  "prefix",
  "inputMap",
  "controlDependencies",
  "outputs",
  "operations",
  "uniqueNames",
  "defaultDevice",
];

export function importGraph(
  state: GraphState,
  source: GraphSource,
  options: ImportOptions = {},
): ImportResult {
  checkOptions("import a graph", options, OPTIONS);
  const def = readGraphDef(source);
  const settings = imports.TF_NewImportGraphDefOptions();
  try {
    configure(settings, { state, attempt: def.attempt }, options);
    const unusedMappings = findUnused(def, options);
    const bytes = guarded(state, def, options);
    const results = undoingFunctions(state, () => importNodes(state, { ...def, bytes }, settings));
    try {
      state.grow(def.bytes.length, def.nodes.length);
      return { ...readResults(state, results), unusedMappings };
    } finally {
      imports.TF_DeleteImportGraphDefResults(results);
    }
  } finally {
    imports.TF_DeleteImportGraphDefOptions(settings);
  }
}

/** "x:1" as its node and index. "x" is "x:0". */
function splitName(name: unknown, attempt: string): [node: string, index: number] {
  const parts = typeof name === "string" && parseTensorName(name);
  if (parts && parts.node !== "" && !parts.isControl && parts.arg === undefined && parts.index < 2 ** 31)
    return [parts.node, parts.index];
  throw invalid(`Cannot ${attempt}: ${show(name)} is not a name, such as "x" or "x:0"`);
}

function configure(
  settings: Pointer,
  { state: { graph }, attempt }: { state: GraphState; attempt: string },
  options: ImportOptions,
): void {
  const { prefix = "", inputMap = {}, uniqueNames = false, defaultDevice = "" } = options;
  if (prefix !== "")
    imports.TF_ImportGraphDefOptionsSetPrefix(settings, cString(checkNodeName(prefix, attempt)));
  imports.TF_ImportGraphDefOptionsSetDefaultDevice(
    settings,
    cString(checkDeviceName(defaultDevice, attempt)),
  );
  const unique = Number(checkChoice(attempt, "uniqueNames", uniqueNames, [true, false]));
  imports.TF_ImportGraphDefOptionsSetUniquifyNames(settings, unique);
  imports.TF_ImportGraphDefOptionsSetUniquifyPrefix(settings, unique);
  if (typeof inputMap !== "object" || inputMap === null || Symbol.iterator in inputMap) {
    throw invalid(`Cannot ${attempt}: inputMap must be an object of tensors by name, not ${show(inputMap)}`);
  }
  for (const [key, target] of Object.entries(inputMap)) {
    const [name, index] = splitName(isControl(key) ? key.slice(1) : key, attempt);
    if (isControl(key)) {
      const node = pointerOf(operationOf(graph, target));
      imports.TF_ImportGraphDefOptionsRemapControlDependency(settings, cString(name), node);
    } else {
      const to = outputOf(graph, target);
      imports.TF_ImportGraphDefOptionsAddInputMapping(
        settings,
        cString(name),
        index,
        pointerOf(to.operation),
        to.index,
      );
    }
  }
  for (const node of checkList(attempt, "controlDependencies", options.controlDependencies ?? [])) {
    imports.TF_ImportGraphDefOptionsAddControlDependency(settings, pointerOf(operationOf(graph, node)));
  }
  for (const output of checkList(attempt, "outputs", options.outputs ?? [])) {
    const [name, index] = splitName(output, attempt);
    imports.TF_ImportGraphDefOptionsAddReturnOutput(settings, cString(name), index);
  }
  for (const operation of checkList(attempt, "operations", options.operations ?? [])) {
    imports.TF_ImportGraphDefOptionsAddReturnOperation(settings, cString(splitName(operation, attempt)[0]));
  }
}

/** The values of one string field of every NodeDef. */
function nodeStrings({ nodes, attempt }: SerializedGraph, field: number): string[] {
  const found: string[] = [];
  try {
    for (const node of nodes) {
      for (const reader = new WireReader(node); reader.next(); ) {
        if (reader.field === field) found.push(reader.string());
      }
    }
  } catch (cause) {
    throw new TensorFlowError("DATA_LOSS", `Cannot ${attempt}: one of its nodes is damaged`, { cause });
  }
  return found;
}

/** C reports only the keys that name nothing, and not those that name a tensor which nothing reads. */
function findUnused(def: SerializedGraph, { inputMap = {}, outputs = [] }: ImportOptions): string[] {
  const keys = Object.keys(inputMap);
  if (keys.length === 0) return [];
  const used = new Set([...nodeStrings(def, NodeDef.input), ...outputs].map(canonical));
  return keys.filter((key) => !used.has(canonical(key)));
}

function guarded(
  state: GraphState,
  { bytes }: SerializedGraph,
  { inputMap = {} }: ImportOptions,
): Uint8Array {
  const replaced = Object.entries(inputMap)
    .filter(([key]) => !isControl(key))
    .map(([key, target]) => [key, outputOf(state.graph, target).shape()] as const);
  return guardGraphDef(bytes, { replaced: new Map(replaced), knownFunctions: state.functions });
}

function importNodes(state: GraphState, def: SerializedGraph, settings: Pointer): Pointer {
  const results = withBuffer(def.bytes, (buffer) =>
    imports.TF_GraphImportGraphDefWithResults(state.pointer, buffer, settings, status()),
  );
  const failure = takeFailure();
  if (!failure) return results;
  const refuse = (code: TensorFlowError["code"], problem: string, op?: string) =>
    new TensorFlowError(code, `Cannot ${def.attempt}: ${problem}`, { op });
  const op = /Op type not registered '(.*?)'/.exec(failure.message)?.[1];
  if (op !== undefined) {
    const advice = "If it is a custom op, load its library first with tf.loadOpLibrary";
    throw refuse("NOT_FOUND", `it uses the op ${show(op)}, which this TensorFlow lacks. ${advice}`, op);
  }
  if (failure.message === "Invalid GraphDef")
    throw refuse("DATA_LOSS", "it is damaged, or is not a GraphDef");
  const missing = /^Requested return \w+ '([^':]*).*' not found/.exec(failure.message)?.[1];
  if (missing === undefined) throw refuse(failure.code, failure.message);
  throw refuse(
    "NOT_FOUND",
    `it has no node ${show(missing)}.${didYouMean(missing, nodeStrings(def, NodeDef.name))}`,
  );
}

function readResults(state: GraphState, results: Pointer): Omit<ImportResult, "unusedMappings"> {
  const [count, address] = [new Slots(1), new Slots(1)];
  const copied = (length: number) => {
    const array = new Slots(length);
    array.bytes.set(readBytes(address.pointer(0), 8 * length));
    return array;
  };
  imports.TF_ImportGraphDefResultsReturnOutputs(results, count.bytes, address.bytes);
  const outputs = endpointsIn(state, copied(2 * count.int(0)), count.int(0)).map((output) => output.tensor());
  imports.TF_ImportGraphDefResultsReturnOperations(results, count.bytes, address.bytes);
  const nodes = copied(count.int(0));
  return {
    outputs,
    operations: Array.from({ length: count.int(0) }, (_, i) => state.operationAt(nodes.pointer(i))),
  };
}
