/** One form for the configurations of Keras 2, Keras 3 and TensorFlow.js, Sequential or functional. */
import { show } from "../../../../../meta/show.ts";
import {
  type Fields,
  isFields,
  malformed,
  type Nest,
  refOf,
  refsIn,
  replacing,
  TensorRef,
} from "./values.ts";

/** Who wrote the model. The same option can mean another thing in each. */
export type Dialect = "keras2" | "keras3" | "tfjs";

/** A layer, a nested model or an operation. */
export interface LayerSpec {
  readonly className: string;
  readonly name: string;
  /** Its Python module: `null` for a user's class, and `undefined` where the format does not say. */
  readonly module: string | null | undefined;
  /** Such as "package>Class". */
  readonly registeredName: string | undefined;
  /** The same for a layer that several models share. */
  readonly sharedId: unknown;
  readonly config: Fields;
  /** The shape that it was first called on, where the file says. */
  readonly builtOn: unknown;
}

/** One call of a layer. Tensors are `TensorRef`s. */
export interface CallSpec {
  readonly args: readonly unknown[];
  readonly kwargs: Fields;
}

export interface GraphSpec {
  readonly layers: readonly { readonly spec: LayerSpec; readonly calls: readonly CallSpec[] }[];
  readonly inputs: Nest<TensorRef>;
  readonly outputs: Nest<TensorRef>;
}

export const isModel = ({ className }: LayerSpec): boolean =>
  ["Sequential", "Pipeline", "Functional", "Model"].includes(className);

export function dialectOf(version: unknown): Dialect {
  if (String(version).startsWith("tfjs")) return "tfjs";
  return Number.parseInt(String(version), 10) < 3 ? "keras2" : "keras3";
}

export function layerSpec(saved: unknown): LayerSpec {
  if (!isFields(saved) || typeof saved.class_name !== "string") malformed(`${show(saved)} is not a layer`);
  // Before Keras 2.2.3, a Sequential's configuration was its list of layers.
  const config = Array.isArray(saved.config) ? { layers: saved.config } : (saved.config ?? {});
  if (!isFields(config)) malformed(`a ${saved.class_name} has the options ${show(config)}`);
  return {
    className: saved.class_name,
    name: String(saved.name ?? config.name ?? saved.class_name),
    module: saved.module as LayerSpec["module"],
    registeredName: typeof saved.registered_name === "string" ? saved.registered_name : undefined,
    sharedId: saved.shared_object_id,
    config,
    builtOn: config.build_input_shape ?? (saved.build_config as Fields | undefined)?.input_shape,
  };
}

export function graphSpec(model: LayerSpec): GraphSpec {
  const { layers } = model.config;
  if (!Array.isArray(layers) || layers.length === 0) malformed(`the model ${show(model.name)} has no layers`);
  return /^(Sequential|Pipeline)$/.test(model.className)
    ? chain(model, layers.map(layerSpec))
    : functional(model, layers);
}

function chain(model: LayerSpec, specs: LayerSpec[]): GraphSpec {
  const all = specs[0]!.className === "InputLayer" ? specs : [impliedInput(model, specs[0]!), ...specs];
  // A layer that is listed again is called again.
  const layers = new Map<string, { spec: LayerSpec; calls: CallSpec[] }>();
  const refs: TensorRef[] = [];
  for (const spec of all) {
    const layer = layers.get(spec.name) ?? { spec, calls: [] };
    layers.set(spec.name, layer);
    const call = refs.length > 0 ? layer.calls.push({ args: [refs.at(-1)], kwargs: {} }) - 1 : 0;
    refs.push(new TensorRef(spec.name, call));
  }
  return { layers: [...layers.values()], inputs: refs[0]!, outputs: refs.at(-1)! };
}

/** A Sequential with no input layer takes what its first layer does. */
function impliedInput(model: LayerSpec, first: LayerSpec): LayerSpec {
  const own = first.config.batch_input_shape;
  const inner = isModel(first) && graphSpec(first).layers.find(({ spec }) => spec.className === "InputLayer");
  const config = inner
    ? { batch_input_shape: model.builtOn, ...withoutAbsent(inner.spec.config) }
    : { batch_input_shape: own ?? model.builtOn, dtype: first.config.dtype };
  return layerSpec({ class_name: "InputLayer", name: `${first.name}_input`, config });
}

const withoutAbsent = (fields: Fields) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

function functional({ config }: LayerSpec, saved: Fields[]): GraphSpec {
  const specs = saved.map(layerSpec);
  const names = new Set(specs.map(({ name }) => name));
  if (names.size < specs.length) malformed("two layers of one model have the same name");
  const nodes = saved.map(({ inbound_nodes }) => (Array.isArray(inbound_nodes) ? inbound_nodes : []));
  const isKeras3 = (node: unknown) => isFields(node) && Array.isArray(node.args) && isFields(node.kwargs);
  const layers = specs.map((spec, i) => ({
    spec,
    calls: nodes[i]!.map((node) => (isKeras3(node) ? (node as CallSpec) : legacyCall(node, spec, names))),
  }));
  const [inputs, outputs] = [config.input_layers, config.output_layers].map(
    (ports) => unwrapped(replacing(ports, refOf)) as Nest<TensorRef>,
  );
  // A nested model's own graph may count as its first call. Keras 3 counts it only among the outputs.
  const isLegacy = !nodes.flat().some(isKeras3);
  const counted = refsIn([outputs, isLegacy ? layers.map(({ calls }) => calls) : []]);
  const nested = specs.filter((spec) => isModel(spec) && (isLegacy || spec.className === "Functional"));
  const fromOne = new Set(nested.map(({ name }) => name));
  for (const { layer, call } of counted) if (call === 0) fromOne.delete(layer);
  for (const ref of counted) if (fromOne.has(ref.layer)) ref.call--;
  return { layers, inputs: inputs!, outputs: outputs! };
}

const unwrapped = (value: unknown) => (Array.isArray(value) && value.length === 1 ? value[0] : value);

/** Keras 2 writes the first argument, each tensor in it as `[layer, call, output, keywords]`. */
function legacyCall(node: unknown, { className }: LayerSpec, names: ReadonlySet<string>): CallSpec {
  let keywords: unknown = {};
  const first = replacing(node, (part) => {
    if (!Array.isArray(part) || typeof part[0] !== "string") return undefined;
    keywords = part[3] ?? keywords;
    return part[0] === "_CONSTANT_VALUE" ? part[2] : refOf(part);
  });
  const kwargs = replacing(keywords, (part) =>
    Array.isArray(part) && names.has(part[0]) ? refOf(part) : undefined,
  );
  if (!isFields(kwargs)) malformed(`a call has the keywords ${show(kwargs)}`);
  return { args: [className.endsWith("OpLambda") ? first : unwrapped(first)], kwargs };
}
