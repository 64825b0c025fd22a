/** A Keras model behind the same `Model` as any other format. */

import { Traced } from "../../../function/program.ts";
import { collectLosses } from "../../../nn/base/penalties.ts";
import { modulesIn } from "../../../nn/module.ts";
import { KeptState } from "../../../nn/recurrent/kept_state.ts";
import { eagerly } from "../../../ops/state.ts";
import { partialShapeOf, type Tensor } from "../../../tensor/tensor.ts";
import type { Variable } from "../../../variable/variable.ts";
import type { Callable, EagerRunner } from "../../run/runner.ts";
import { TracedFunctions } from "../../run/traced_functions.ts";
import { DEFAULT_SIGNATURE, type ModelSignature, type NamedTensor } from "../../signature.ts";
import { leaves } from "./config/values.ts";
import type { LayerGraph } from "./graph.ts";
import { graphOf, type KerasModel } from "./keras_model.ts";
import { inputPorts, portNames } from "./ports.ts";
import { leavesOf, slotsOf } from "./weights/slots.ts";

const outputsOf = (graph: LayerGraph, inputs: Tensor[]): Tensor[] =>
  leaves(collectLosses(() => graph.run(inputs)).result.output);

/** Traces the model and runs nothing. Each layer checks meanwhile that its weights fit its input. */
export function signatureOf(model: KerasModel<unknown>): ModelSignature {
  const graph = graphOf(model);
  // A Sequential saves the size of the first batch that it saw. Only a stateful layer holds a model to that.
  const isStateful = modulesIn(model).some(([, layer]) => layer instanceof KeptState);
  const inputs = inputPorts(graph).map(({ name, dtype, shape }) => {
    return { name, dtype, tensor: name, shape: shape?.length && !isStateful ? shape.with(0, -1) : shape };
  });
  const names = portNames(graph.outputs);
  let outputs: NamedTensor[] = [];
  const describe = (params: Tensor[]) => {
    outputs = outputsOf(graph, params).map((y, i) => {
      return { name: names[i]!, tensor: names[i]!, dtype: y.dtype, shape: partialShapeOf(y) };
    });
    return [];
  };
  eagerly(() => new Traced(DEFAULT_SIGNATURE, [describe], { types: inputs }))[Symbol.dispose]();
  return { name: DEFAULT_SIGNATURE, inputs, outputs, targets: [] };
}

export class KerasRunner implements EagerRunner {
  /** The weights alone: inference has no use for the state of random layers. */
  readonly variables: readonly Variable[];
  readonly #model: KerasModel<unknown>;
  readonly #traced = new TracedFunctions();

  constructor(model: KerasModel<unknown>) {
    const slots = leavesOf(graphOf(model).units).flatMap(({ unit }) => slotsOf(unit));
    this.variables = [...new Set(slots.map(({ variable }) => variable!))];
    this.#model = model;
  }

  prepare({ name, inputs, outputs }: ModelSignature): Callable {
    const graph = graphOf(this.#model);
    const names = portNames(graph.outputs);
    return this.#traced.add(name, inputs, (params) => {
      const all = outputsOf(graph, params);
      return outputs.map(({ tensor }) => all[names.indexOf(tensor)]!);
    });
  }

  functions(): [] {
    return [];
  }

  toEager(): this {
    return this;
  }

  dispose(): void {
    this.#traced[Symbol.dispose]();
    this.#model.dispose();
  }
}
