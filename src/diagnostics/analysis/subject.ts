/** The graph to analyse, and the part of it that is asked for. No variable is loaded. */
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { checkPartialShape } from "../../../meta/attrs.ts";
import type { PartialShape } from "../../../meta/op_def.ts";
import { decode, type GraphDef } from "../../../meta/protos/mod.ts";
import { show, showShape } from "../../../meta/show.ts";
import { checkChoice } from "../../base/options.ts";
import { Graph } from "../../graph/graph.ts";
import { readGraphDef } from "../../graph/graph_def.ts";
import { Fields } from "../../model/fields.ts";
import { graphSignature } from "../../model/formats/frozen/graph_signature.ts";
import { readGraph } from "../../model/formats/frozen/load.ts";
import { chooseMetaGraph, readSavedModel } from "../../model/formats/saved_model/meta_graph.ts";
import { outlineGraph } from "../../model/graph_outline.ts";
import { isSavedModelPath } from "../../model/locate.ts";
import { Model, partsOf } from "../../model/model.ts";
import { LiveRunner } from "../../model/run/live/runner.ts";
import type { SessionRunner } from "../../model/run/session_runner.ts";
import { DEFAULT_SIGNATURE, noSuchSignature, type Port, type Wiring } from "../../model/signature.ts";

/** A Graph, a Model, a GraphDef's bytes, or the path of a SavedModel or a frozen graph. */
export type Analyzable = Graph | Model | Uint8Array | string | URL;

/** The options of `analyzeGraph`. */
export interface AnalyzeOptions {
  /** Shapes by input name, to settle the sizes that the graph leaves open, such as the batch. */
  inputs?: Readonly<Record<string, readonly (number | null)[]>>;
  /** The outputs to compute. By default all of the signature's, or the nodes that nothing uses. */
  outputs?: readonly string[];
  /** By default `serving_default`, or the only one. */
  signature?: string;
  /** The MetaGraph of a SavedModel's path. */
  tags?: string | readonly string[];
}

/** A graph, with the tensors that are fed and what is wanted of it. */
export interface Subject extends Omit<Wiring, "name"> {
  readonly graph: GraphDef;
}

export const ATTEMPT = "analyze the graph";

export function subjectOf(source: Analyzable, options: AnalyzeOptions): Subject {
  const { inputs = {}, outputs, signature } = options;
  if (typeof inputs !== "object" || inputs === null || Symbol.iterator in inputs)
    throw invalid(`Cannot ${ATTEMPT}: inputs must be an object of shapes by name, not ${show(inputs)}`);
  if (outputs !== undefined && !(Array.isArray(outputs) && outputs.length > 0))
    throw invalid(`Cannot ${ATTEMPT}: outputs must be an array of one or more names, not ${show(outputs)}`);
  const { bytes, graph, wirings } = read(source, options);
  const wiring =
    signature === undefined && wirings.length === 1
      ? wirings[0]
      : wirings.find(({ name }) => name === (signature ?? DEFAULT_SIGNATURE));
  if (!wiring)
    throw noSuchSignature(
      signature,
      wirings.map(({ name }) => name),
    );
  const named = (what: string, ports: readonly Port[], name: string): Port => {
    const port = ports.find((port) => port.name === name) ?? ports.find((port) => port.tensor === name);
    if (!port)
      checkChoice(
        ATTEMPT,
        what,
        name,
        ports.map((port) => port.name),
      );
    return port!;
  };
  const shapes = new Map(
    Object.entries(inputs).map(([name, shape]) => [named("an input", wiring.inputs, name), shape]),
  );
  return {
    graph: graph ?? decode("GraphDef", bytes!),
    inputs: wiring.inputs.flatMap((port) => {
      if (shapes.has(port)) return { ...port, shape: narrowed(port, shapes.get(port)) };
      return port.optional && !port.fallback ? [] : port;
    }),
    outputs: outputs?.map((name) => named("an output", wiring.outputs, name)) ?? wiring.outputs,
    targets: outputs ? [] : wiring.targets,
  };
}

function read(
  source: Analyzable,
  { outputs, tags }: AnalyzeOptions,
): { bytes?: Uint8Array; graph?: GraphDef; wirings: readonly Wiring[] } {
  if (source instanceof Model) {
    const { runner, wirings, metaGraph } = partsOf(source);
    if (runner instanceof LiveRunner) return { graph: runner.layout.graph, wirings };
    return { bytes: metaGraph?.graph.bytes ?? (runner as SessionRunner).session.graph.toBytes(), wirings };
  }
  const isPath = typeof source === "string" || source instanceof URL;
  if (isPath && isSavedModelPath(source)) {
    const { graph, signatures } = chooseMetaGraph(readSavedModel(source), tags);
    return { bytes: graph.bytes, wirings: signatures };
  }
  if (!(isPath || source instanceof Graph || source instanceof Uint8Array))
    throw invalid(`Cannot ${ATTEMPT}: it takes a Graph, a Model, bytes or a path, not ${show(source)}`);
  const bytes = isPath
    ? readGraph(source).outline.bytes
    : source instanceof Graph
      ? source.toBytes()
      : readGraphDef(source).bytes;
  using imported = source instanceof Graph ? undefined : Graph.from(bytes);
  const outline = outlineGraph(new Fields(bytes));
  // The graph of a function marks its own inputs and results.
  const marked = (op: string) => outline.nodes.filter((node) => node.op === op);
  const results = marked("_Retval").map((node) => node.inputs()[0]!);
  const named =
    results.length > 0
      ? { inputs: marked("_Arg").map(({ name }) => name), outputs: outputs ?? results }
      : { outputs };
  const wiring = graphSignature({ graph: imported ?? (source as Graph), outline }, named);
  if (wiring.outputs.length > 0) return { bytes, wirings: [wiring] };
  // A graph that only has effects, such as a training step, is analysed whole.
  const inputs = marked("Placeholder").map(({ name }) => name);
  const whole = graphSignature({ graph: imported ?? (source as Graph), outline }, { inputs, outputs: [] });
  return { bytes, wirings: [{ ...whole, targets: outline.nodes.map(({ name }) => name) }] };
}

/** All that is known of an input, from the graph and from the caller. */
function narrowed({ name, shape }: Port, asked: unknown): PartialShape {
  const refuse = (problem: string): never => {
    throw new TensorFlowError("INVALID_ARGUMENT", `Cannot ${ATTEMPT}: the shape of ${show(name)} ${problem}`);
  };
  const given = checkPartialShape(asked, refuse);
  if (!given || !shape) return given ?? shape;
  if (
    given.length !== shape.length ||
    given.some((size, i) => size >= 0 && shape[i]! >= 0 && size !== shape[i])
  )
    refuse(`must fit ${showShape(shape)}, not ${showShape(given)}`);
  return given.map((size, i) => Math.max(size, shape[i]!));
}
