/** The `tf.function`s that a TF2 model saved beside its signatures, such as `__call__` and `serve`. */
import { cannot } from "../../../../ffi/error.ts";
import type { SavedObject } from "../../../../meta/protos/mod.ts";
import { Decomposed, isComposite, partsOf, specOf } from "../../../tensor/composite.ts";
import { asTensor, compatibleShapes } from "../../../tensor/convert.ts";
import { tidy } from "../../../tensor/scope.ts";
import { disposable, isRecord, leavesOf, mapLeaves } from "../../../tensor/structure.ts";
import { partialShapeOf, type Tensor } from "../../../tensor/tensor.ts";
import type { Callable, ModelFunction } from "../runner.ts";
import { type Bound, Parameters } from "./parameters.ts";
import type { LiveRunner } from "./runner.ts";
import { FOREIGN, Spec, showStructure, structureOf } from "./structured_value.ts";

/** One trace of a saved function. */
class Overload {
  /** What it was traced with, in the order of its inputs. */
  readonly expected: Bound;
  readonly #parameters: Parameters;
  readonly #callable: Callable;
  readonly #result: unknown;

  constructor(
    runner: LiveRunner,
    { name, concrete }: { name: string; concrete: string },
    parameters: Parameters,
  ) {
    const saved = runner.layout.objects.concrete_functions[concrete]!;
    const [positional, keywords] = structureOf(saved.canonicalized_input_signature) as [unknown[], object];
    this.expected = parameters.bind(positional, keywords) ?? new Map();
    this.#parameters = parameters;
    this.#result = structureOf(saved.output_signature);
    const specs = leavesOf([...this.expected.values()]).filter((leaf) => leaf instanceof Spec);
    this.#callable = runner.traced.add(name, specs, (params) =>
      runner.interpreter.call(concrete, [
        ...params,
        ...saved.bound_inputs.map((id) => runner.state.object(id)),
      ]),
    );
  }

  /** The tensors among the arguments, if they suit this trace. */
  match(given: Bound): Tensor[] | undefined {
    const { defaults } = this.#parameters;
    const inputs: Tensor[] = [];
    for (const [key, value] of given) {
      if (!this.expected.has(key) && !(defaults.has(key) && suits(defaults.get(key), value, [])))
        return undefined;
    }
    for (const [key, expected] of this.expected) {
      if (!given.has(key) && !defaults.has(key)) {
        // Keras passes `training` and `mask` itself, so they have no default of their own.
        if (leavesOf(expected).some(Boolean)) return undefined;
      } else if (!suits(expected, (given.has(key) ? given : defaults).get(key), inputs)) return undefined;
    }
    return inputs;
  }

  call(inputs: Tensor[]): unknown {
    const outputs = this.#callable.run(inputs);
    // The parts of a result of an unknown class are given as they are.
    if (leavesOf(this.#result).includes(FOREIGN)) return disposable(outputs);
    return disposable(mapLeaves(this.#result, (leaf) => (leaf instanceof Spec ? outputs.shift() : leaf)));
  }

  toString(): string {
    const items = [...this.expected].map(([key, value]) => {
      const isPlain =
        typeof key === "number" ||
        ((value instanceof Spec || value instanceof Decomposed) && this.#parameters.names.includes(key));
      return (isPlain ? "" : `${key}: `) + showStructure(value);
    });
    return `(${items.join(", ")})`;
  }
}

/** Whether a value is what a trace expects. Its tensors are added to `inputs`. */
function suits(expected: unknown, value: unknown, inputs: Tensor[]): boolean {
  if (expected instanceof Decomposed) {
    if (!isComposite(value)) return false;
    const { kind, shape } = specOf(value);
    const isAlike = kind === expected.spec.kind && compatibleShapes(expected.spec.shape, shape);
    return isAlike && suits(expected.parts, partsOf(value), inputs);
  }
  if (Array.isArray(expected)) {
    const isAsLong = Array.isArray(value) && value.length === expected.length;
    return isAsLong && expected.every((item, i) => suits(item, value[i], inputs));
  }
  if (isRecord(expected)) {
    if (!isRecord(value) || Object.keys(value).some((key) => !Object.hasOwn(expected, key))) return false;
    return Object.entries(expected).every(([key, item]) => suits(item, value[key], inputs));
  }
  if (!(expected instanceof Spec))
    return expected === (typeof value === "bigint" ? Number(value) : (value ?? null));
  try {
    const input = asTensor(value, "", expected.dtype);
    inputs.push(input);
    return input.dtype === expected.dtype && compatibleShapes(expected.shape, partialShapeOf(input));
  } catch {
    return false;
  }
}

function functionOf(runner: LiveRunner, name: string, object: SavedObject): ModelFunction | undefined {
  const { function: polymorphic, bare_concrete_function: bare } = object;
  const names = polymorphic?.concrete_functions ?? (bare ? [bare.concrete_function_name] : []);
  if (names.length === 0) return undefined;
  const parameters = new Parameters((polymorphic ?? bare)!.function_spec);
  const overloads = names.map((concrete) => new Overload(runner, { name, concrete }, parameters));
  return (...args) =>
    tidy(() => {
      for (const given of parameters.readings(args)) {
        for (const overload of overloads) {
          const inputs = overload.match(given);
          if (inputs) return overload.call(inputs);
        }
      }
      const reason = `the arguments suit none of the traces that were saved. It takes ${overloads.join(" or ")}`;
      throw cannot(`call ${name}`, reason);
    });
}

/** The functions that are attributes of the model's root object, and its modules that can be called, by name. */
export function savedFunctions(runner: LiveRunner): [string, ModelFunction][] {
  const { nodes } = runner.layout.objects;
  return (nodes[0]?.children ?? []).flatMap(({ node_id, local_name: name }) => {
    const object = nodes[node_id]!;
    const isModule = object.user_object?.identifier === "_generic_user_object";
    const method = isModule && object.children.find(({ local_name }) => local_name === "__call__");
    const fn = functionOf(runner, name, method ? nodes[method.node_id]! : object);
    return fn ? [[name, fn] as [string, ModelFunction]] : [];
  });
}
