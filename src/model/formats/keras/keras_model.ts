/** A Keras model as a layer. */
import { cannot } from "../../../../ffi/error.ts";
import type { DType } from "../../../../meta/dtypes.ts";
import { show } from "../../../../meta/show.ts";
import { didYouMean } from "../../../../meta/suggest.ts";
import { refuseStray } from "../../../base/options.ts";
import { BaseLayer } from "../../../nn/base/base_layer.ts";
import { type InputSpec, observe } from "../../../nn/base/observe.ts";
import type { LayerInputs, LayerOptions, Masked } from "../../../nn/base/types.ts";
import type { Input } from "../../../ops/types.ts";
import { group } from "../../../tensor/scope.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import { type ModelSource, openModelFile } from "../../model_file.ts";
import { publicShape, type SignatureTensor } from "../../signature.ts";
import { leaves, type Nest, replacing, TensorRef } from "./config/values.ts";
import { openWeights } from "./files/open.ts";
import { LayerGraph } from "./graph.ts";
import type { Adapter } from "./layers/adapter.ts";
import { bind } from "./layers/arguments.ts";
import { byPort, conform, inputPorts, type Port } from "./ports.ts";
import { restore } from "./weights/restore.ts";

/** One input, or several: in an array in the model's order, or in an object by name. */
export type KerasInputs = Input | readonly Input[] | { readonly [name: string]: Input };

/** The graph of a model, for the rest of the package. */
export let graphOf: (model: KerasModel<unknown>) => LayerGraph;

/**
 * The layers of a Keras model, connected as in its file. `loadKerasModel` makes one. `Output` is what `forward`
 * gives: a tensor, or an array or object of them.
 */
export class KerasModel<Output = Tensor<"float32">> extends BaseLayer<KerasInputs, Output> {
  /** By name, in the file's order. A nested model is a `KerasModel`. */
  readonly layers: ReadonlyMap<string, BaseLayer>;
  readonly #graph: LayerGraph;
  readonly #ports: readonly Port[];

  static {
    graphOf = (model) => model.#graph;
  }

  /** @internal */
  constructor(graph: LayerGraph, options: Pick<LayerOptions, "trainable"> = {}) {
    super(options);
    if (!(graph instanceof LayerGraph))
      throw cannot(this.attempt, "it has no public constructor. Use tf.loadKerasModel(path)");
    this.#graph = graph;
    this.#ports = inputPorts(graph);
    this.layers = new Map(
      graph.units.flatMap(({ spec, layer }) => (layer ? [[spec.name, layer as BaseLayer]] : [])),
    );
  }

  /** The dtype and shape of each input, by name. */
  get inputs(): Record<string, SignatureTensor> {
    return Object.fromEntries(
      this.#ports.map(({ name, dtype, shape }) => [name, { dtype, shape: publicShape(shape) }]),
    );
  }

  /** The layer of that name. */
  layer<L = BaseLayer>(name: string, ...stray: []): L {
    refuseStray("find a layer", [name], stray);
    return (this.layers.get(name) ?? this.#noLayer("find a layer", name)) as L;
  }

  /**
   * A model that ends at the layer of that name, or at each in an array or object of names. It shares its layers
   * with this one, so disposing either frees them.
   */
  cut<Cut = Tensor<"float32">>(
    at: string | readonly string[] | { readonly [output: string]: string },
    ...stray: []
  ): KerasModel<Cut> {
    const attempt = "cut the model";
    refuseStray(attempt, [at], stray);
    const names = leaves(at as Nest<string>);
    if (names.length === 0) throw cannot(attempt, "name at least one layer");
    for (const name of names) {
      const calls = this.#graph.callsOf(name) || this.#noLayer(attempt, name);
      if (calls > 1) throw cannot(attempt, `${show(name)} is called ${calls} times. Name a layer after it`);
    }
    const outputs = replacing(at, (name) => (typeof name === "string" ? new TensorRef(name, 0) : undefined));
    return new KerasModel(this.#graph.upTo(outputs as Nest<TensorRef>));
  }

  /** Takes the weights in a `.weights.h5`, `.h5` or `.keras` file. Nothing changes unless all of them fit. */
  loadWeights(source: ModelSource, ...stray: []): this {
    refuseStray("load weights", [source], stray);
    restore(this.#graph, openWeights(openModelFile(source)));
    return this;
  }

  /** Prints its layers, their outputs' shapes and their parameters. Gives the text. */
  override summary(input?: InputSpec, options?: { print?: boolean }): string {
    return super.summary(
      input ?? ((this.#ports.length > 1 ? this.inputs : Object.values(this.inputs)[0]) as InputSpec),
      options,
    );
  }

  override forwardMasked(x: KerasInputs, options: LayerInputs = {}): Masked<Output> & Disposable {
    const run = (inputs: Tensor[], { mask, training }: LayerInputs) => {
      const { output, masks } = this.#graph.run(inputs, [mask as Tensor], training);
      return { output: output as Output, mask: masks?.[0] };
    };
    return group({ ...this.invoke(x, options, run) });
  }

  protected override get inputDtype(): DType {
    return this.#ports[0]!.dtype;
  }

  protected override accept(x: KerasInputs): Tensor[] {
    return byPort(x, this.#ports).map((value, i) => conform(value, this.#ports[i]!));
  }

  protected call(inputs: Tensor[], { mask, training }: LayerInputs): unknown {
    return this.#graph.run(inputs, [mask as Tensor], training).output;
  }

  #noLayer(attempt: string, name: unknown): never {
    const guess = didYouMean(String(name), [...this.layers.keys()]) || " summary() lists them";
    throw cannot(attempt, `it has no layer ${show(name)}.${guess}`, { code: "NOT_FOUND" });
  }
}

/** A model inside another, where each input and output has a mask of its own. */
export function nestedModel(graph: LayerGraph, trainable: boolean): Adapter {
  const layer = new KerasModel(graph, { trainable });
  const ports = inputPorts(graph);
  const isImplied = ports.every(({ shape }) => !shape);
  return {
    layer,
    members: graph.units,
    run(call) {
      const { inputs, mask } = bind(call, ["inputs", "training", "mask"]);
      const given = leaves(inputs as Nest<Tensor>);
      const stated = leaves((mask ?? []) as Nest<Tensor>);
      const values = byPort(ports.length === 1 && given.length === 1 ? given[0] : given, ports) as Tensor[];
      const result = graph.run(
        isImplied ? values : values.map((x, i) => conform(x, ports[i]!)),
        given.map((x, i) => stated[i] ?? call.maskOf(x)),
        call.training,
      );
      observe(layer, result.output);
      return result;
    },
  };
}
