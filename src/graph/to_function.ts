/** Cuts a function out of a graph. */
import { invalid } from "../../ffi/error.ts";
import { findOpDef } from "../../meta/registry.ts";
import { show } from "../../meta/show.ts";
import { checkOptions } from "../base/options.ts";
import { type AttrPlaceholders, withPlaceholders } from "./attr_placeholders.ts";
import { checkList, type Endpoint, operationOf, outputOf } from "./endpoints.ts";
import { functionFromGraph, type GraphFunction } from "./graph_function.ts";
import type { GraphState } from "./graph_state.ts";
import { holdImportedFunctions } from "./imported_functions.ts";
import { inputEndpoints } from "./internals.ts";
import type { Operation } from "./operation.ts";
import type { NodeLike } from "./scopes.ts";

/** The part of a graph that `graph.toFunction` takes. */
export interface ToFunctionOptions {
  /** The tensors that become its parameters. */
  readonly inputs?: readonly NodeLike[];
  /** The tensors that it returns. */
  readonly outputs?: readonly NodeLike[];
  /** A name for each output, in lower case. */
  readonly outputNames?: readonly string[];
  /** Its body. By default, what the outputs and control outputs need. */
  readonly nodes?: readonly NodeLike[];
  /** Nodes that run even if no output needs them. */
  readonly controlOutputs?: readonly NodeLike[];
  /** Attrs that are left open until it is called. */
  readonly placeholders?: AttrPlaceholders;
}

const OPTIONS = ["inputs", "outputs", "outputNames", "nodes", "controlOutputs", "placeholders"];

export function toFunction(state: GraphState, name: string, options: ToFunctionOptions): GraphFunction {
  const attempt = `make the function ${show(name)}`;
  checkOptions(attempt, options, OPTIONS);
  if (typeof name !== "string" || !/^[A-Za-z_][\w.>-]*$/.test(name)) {
    throw invalid(`Cannot ${attempt}: a name starts with a letter or _, and goes on with those and digits`);
  }
  if (findOpDef(name)) throw invalid(`Cannot ${attempt}: an op has that name`);
  const tensors = (key: "inputs" | "outputs") =>
    checkList(attempt, key, options[key] ?? []).map((given) => outputOf(state.graph, given));
  const operations = (key: "nodes" | "controlOutputs") => [
    ...new Set(checkList(attempt, key, options[key] ?? []).map((given) => operationOf(state.graph, given))),
  ];
  const [inputs, outputs, controlOutputs] = [
    tensors("inputs"),
    tensors("outputs"),
    operations("controlOutputs"),
  ];
  const { outputNames, placeholders } = options;
  if (outputNames !== undefined) {
    const valid = checkList(attempt, "outputNames", outputNames).filter((given) => typeof given === "string");
    if (valid.length !== outputs.length || outputNames.length !== outputs.length) {
      throw invalid(
        `Cannot ${attempt}: outputNames must hold ${outputs.length} names, not ${show(outputNames)}`,
      );
    }
  }
  const nodes = options.nodes ? operations("nodes") : neededNodes(inputs, outputs, controlOutputs);
  const open = nodes.find((node) => node.type === "Placeholder");
  if (open) throw invalid(`Cannot ${attempt}: it needs the placeholder ${open.name}. Add that to its inputs`);

  holdImportedFunctions(state);
  const made = functionFromGraph(state, { name, inputs, outputs, outputNames, nodes, controlOutputs });
  if (placeholders === undefined) return made;
  using concrete = made;
  return withPlaceholders(concrete, { state, nodes, placeholders });
}

function neededNodes(inputs: Endpoint[], outputs: Endpoint[], controlOutputs: Operation[]): Operation[] {
  const given = new Set(inputs);
  const givers = new Set(inputs.map((input) => input.operation));
  const producers = (tensors: Endpoint[]) =>
    tensors.filter((one) => !given.has(one)).map((one) => one.operation);
  const needed = new Set([...producers(outputs), ...controlOutputs]);
  for (const node of needed) {
    for (const producer of producers(inputEndpoints(node))) needed.add(producer);
    for (const other of node.controlInputs) if (!givers.has(other)) needed.add(other);
  }
  return [...needed].reverse();
}
