/** The graph to analyse, and the part of it that is asked for. No variable is loaded. */
import { cannot, invalid, TensorFlowError } from "../../../ffi/error.ts";
import { checkPartialShape } from "../../../meta/attrs.ts";
import type { PartialShape } from "../../../meta/op_def.ts";
import { decode, type GraphDef } from "../../../meta/protos/mod.ts";
import { show, showShape } from "../../../meta/show.ts";
import { checkChoice } from "../../base/options.ts";
import { Graph } from "../../graph/graph.ts";
import { readGraphDef } from "../../graph/graph_def.ts";
import { exportedGraph } from "../../model/export/graph_copy.ts";
import { graphSignature } from "../../model/formats/frozen/graph_signature.ts";
import { identify } from "../../model/formats/registry.ts";
import { outlineGraph } from "../../model/graph_outline.ts";
import { Model, partsOf } from "../../model/model.ts";
import { openModelFile } from "../../model/model_file.ts";
import { findSignature, type ModelSignature, type NamedTensor } from "../../model/signature.ts";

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
export interface Subject extends Omit<ModelSignature, "name"> {
  readonly graph: GraphDef;
}

export const ATTEMPT = "analyze the graph";

export function subjectOf(source: Analyzable, options: AnalyzeOptions): Subject {
  const { inputs = {}, outputs, signature } = options;
  if (typeof inputs !== "object" || inputs === null || Symbol.iterator in inputs)
    throw invalid(`Cannot ${ATTEMPT}: inputs must be an object of shapes by name, not ${show(inputs)}`);
  if (outputs !== undefined && !(Array.isArray(outputs) && outputs.length > 0))
    throw invalid(`Cannot ${ATTEMPT}: outputs must be an array of one or more names, not ${show(outputs)}`);
  const { bytes, signatures } = contentsOf(source, options.tags);
  const chosen = findSignature(signatures ?? [guessSignature(source, bytes, outputs)], signature);
  const named = (what: string, ports: readonly NamedTensor[], name: string): NamedTensor => {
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
    Object.entries(inputs).map(([name, shape]) => [named("an input", chosen.inputs, name), shape]),
  );
  return {
    graph: decode("GraphDef", bytes),
    inputs: chosen.inputs.flatMap((port) => {
      if (shapes.has(port)) return { ...port, shape: narrowed(port, shapes.get(port)) };
      return port.optional && !port.fallback ? [] : port;
    }),
    outputs: outputs?.map((name) => named("an output", chosen.outputs, name)) ?? chosen.outputs,
    targets: outputs ? [] : chosen.targets,
  };
}

type Contents = { bytes: Uint8Array; signatures?: readonly ModelSignature[] | undefined };

function contentsOf(source: Analyzable, tags: AnalyzeOptions["tags"]): Contents {
  if (source instanceof Graph) return { bytes: source.toBytes() };
  if (source instanceof Uint8Array) return { bytes: readGraphDef(source).bytes };
  if (source instanceof Model) {
    const { graph, signatures } = partsOf(source);
    const stored = graph ? { outline: graph.outline, signatures } : exportedGraph(source);
    return { bytes: stored.outline.bytes, signatures: stored.signatures };
  }
  if (typeof source === "string" || source instanceof URL) {
    const { format, file } = identify(openModelFile(source));
    const stored = format.graph?.(file, { tags });
    if (stored) return { bytes: stored.outline.bytes, signatures: stored.signatures };
  } else {
    throw invalid(`Cannot ${ATTEMPT}: it takes a Graph, a Model, bytes or a path, not ${show(source)}`);
  }
  const reason = "the model was not stored as a graph. Analyze what tf.saveModel writes of it";
  throw cannot(ATTEMPT, reason, { code: "UNIMPLEMENTED" });
}

/** For a graph that lists no signature. */
function guessSignature(
  source: Analyzable,
  bytes: Uint8Array,
  outputs: AnalyzeOptions["outputs"],
): ModelSignature {
  using imported = source instanceof Graph ? undefined : Graph.from(bytes);
  const outline = outlineGraph(bytes);
  // The graph of a function marks its own inputs and results.
  const marked = (op: string) => outline.nodes.filter((node) => node.op === op);
  const results = marked("_Retval").map((node) => node.inputs()[0]!);
  const named =
    results.length > 0
      ? { inputs: marked("_Arg").map(({ name }) => name), outputs: outputs ?? results }
      : { outputs };
  const chosen = graphSignature({ graph: imported ?? (source as Graph), outline }, named);
  if (chosen.outputs.length > 0) return chosen;
  // A graph that only has effects, such as a training step, is analysed whole.
  const inputs = marked("Placeholder").map(({ name }) => name);
  const whole = graphSignature({ graph: imported ?? (source as Graph), outline }, { inputs, outputs: [] });
  return { ...whole, targets: outline.nodes.map(({ name }) => name) };
}

/** All that is known of an input, from the graph and from the caller. */
function narrowed({ name, shape }: NamedTensor, asked: unknown): PartialShape {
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
