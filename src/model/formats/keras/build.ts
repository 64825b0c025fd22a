/** From a configuration to layers, which wait for their weights. */
import { restate } from "../../../../ffi/error.ts";
import { show } from "../../../../meta/show.ts";
import { refuse } from "../../../library/define.ts";
import { deferringWeights } from "../../../nn/base/weight_slot.ts";
import { setTrainable } from "../../../nn/base/weight_slots.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import { type Dialect, graphSpec, isModel, type LayerSpec } from "./config/spec.ts";
import type { Fields } from "./config/values.ts";
import type { SavedKeras } from "./files/saved.ts";
import { LayerGraph } from "./graph.ts";
import { type KerasModel, nestedModel } from "./keras_model.ts";
import type { Adapter, Context, Unit } from "./layers/adapter.ts";
import { type CustomLayers, customAdapter, makeCustom, namesOf } from "./layers/custom.ts";
import { asFunction } from "./layers/functions.ts";
import { guardTraining } from "./layers/kind.ts";
import { kindOf } from "./layers/table.ts";
import { isOperation, operationFor } from "./ops/adapter.ts";

const KERAS_MODULE = /^(keras|tf_keras|tensorflow\.python\.keras)(\.|$)/;
const MAX_DEPTH = 64;

/** `twins` has the configurations of layers that are one, each with that of the first. */
export function build(
  { model, dialect }: SavedKeras,
  customLayers: CustomLayers,
  twins: ReadonlyMap<Fields, Fields> = new Map(),
): KerasModel<unknown> {
  if (!isModel(model)) {
    const reason = `its model is a ${show(model.className)}, a subclass whose call is Python code that customLayers cannot replace`;
    refuse(`${reason}. Export it as a SavedModel in Python, with model.export(path)`);
  }
  const builder = new Builder(dialect, customLayers, twins);
  return deferringWeights(() => builder.make(model).layer as KerasModel);
}

class Builder implements Context {
  readonly dialect: Dialect;
  readonly #custom: CustomLayers;
  readonly #twins: ReadonlyMap<Fields, Fields>;
  readonly #shared = new Map<unknown, Unit>();
  #depth = 0;

  constructor(dialect: Dialect, custom: CustomLayers, twins: ReadonlyMap<Fields, Fields>) {
    this.dialect = dialect;
    this.#custom = custom;
    this.#twins = twins;
  }

  make(spec: LayerSpec): Unit {
    const ids = [this.#twins.get(spec.config), spec.sharedId].filter((id) => id != null);
    const known = ids.map((id) => this.#shared.get(id)).find((unit) => unit?.spec.name === spec.name);
    const unit = known ?? this.#unit(spec);
    for (const id of ids) this.#shared.set(id, unit);
    return unit;
  }

  #unit(spec: LayerSpec): Unit {
    if (++this.#depth > MAX_DEPTH) refuse(`its layers are nested more than ${MAX_DEPTH} deep`);
    const unit = { ...(isModel(spec) ? this.#model(spec) : this.#layer(spec)), spec };
    this.#depth--;
    return unit;
  }

  customFunction(name: string): ((x: Tensor) => Tensor) | undefined {
    const made = makeCustom(this.#custom, [name, name.split(">").at(-1)], {});
    return made && asFunction(customAdapter(made));
  }

  #model(spec: LayerSpec): Adapter {
    const { layers, ...ports } = graphSpec(spec);
    const members = layers.map(({ spec, calls }) => ({ unit: this.make(spec), calls }));
    const trainable = spec.config.trainable !== false;
    const adapter = nestedModel(new LayerGraph(this.dialect, members, ports), trainable);
    // In Keras 3, each layer's own flag decides.
    if (!trainable && this.dialect !== "keras3") setTrainable(adapter.layer!, false);
    return adapter;
  }

  #layer(spec: LayerSpec): Adapter {
    const { className, name, module, config } = spec;
    if (className === "InputLayer") return { run: () => refuse("an input is not called") };
    const made = makeCustom(this.#custom, namesOf(spec), config);
    if (made) {
      const adapter = customAdapter(made);
      if (config.trainable === false) setTrainable(adapter.layer!, false);
      return adapter;
    }
    const operation = operationFor(spec, this.dialect);
    if (operation) return operation;
    const isOfKeras = module === undefined || KERAS_MODULE.test(module ?? "");
    const kind = isOfKeras && !(module && isOperation(spec, this.dialect)) ? kindOf(spec) : undefined;
    if (!kind) {
      const what = typeof config.function === "string" ? `${className} of ${config.function}` : className;
      const key = className.endsWith("Lambda") ? name : className;
      refuse(
        `its layer ${show(name)} is a ${what}, which is not built in, and no Python is run here. Write it in JS, and give it as { customLayers: { ${show(key)}: (config) => layer } }`,
      );
    }
    try {
      return guardTraining(kind(spec, this), spec);
    } catch (error) {
      throw restate(error, `create the ${className} ${show(name)}`);
    }
  }
}
