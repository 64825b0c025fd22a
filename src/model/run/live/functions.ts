/** The `tf.function`s that a TF2 model saved beside its signatures, such as `__call__` and `serve`. */
import { invalid } from "../../../../ffi/error.ts";
import { dtypeOfCode } from "../../../../meta/dtypes.ts";
import type { StructuredValue } from "../../../../meta/protos/mod.ts";
import { show, showShape } from "../../../../meta/show.ts";
import { callProgram } from "../../../function/call.ts";
import type { TensorType } from "../../../tensor/backing.ts";
import { asTensor, compatibleShapes } from "../../../tensor/convert.ts";
import { tidy } from "../../../tensor/scope.ts";
import { disposable, isRecord, leavesLike, leavesOf, mapLeaves } from "../../../tensor/structure.ts";
import { partialShapeOf, type Tensor } from "../../../tensor/tensor.ts";
import type { LiveRunner } from "./runner.ts";

/** A function of a loaded model. It takes Python's positional arguments, and gives its result's structure. */
export type ModelFunction = (...args: unknown[]) => unknown;

/** A tensor's place among a saved function's arguments or results. */
class Spec implements TensorType {
  readonly dtype: TensorType["dtype"];
  readonly shape: TensorType["shape"];

  constructor({ dtype, shape }: NonNullable<StructuredValue["tensor_spec_value"]>) {
    this.dtype = dtypeOfCode(dtype)!;
    this.shape = !shape || shape.unknown_rank ? null : shape.dim.map(({ size }) => Number(size));
  }
}

/** A Python value that has no counterpart here, such as the spec of a ragged tensor. */
const FOREIGN = Symbol("a Python value");

/** Dicts are in the order of their keys, which is the order in which Python flattens them. */
function structureOf(value: StructuredValue | undefined): unknown {
  const sequence = value?.list_value ?? value?.tuple_value;
  if (!value || value.none_value) return null;
  if (value.tensor_spec_value) return new Spec(value.tensor_spec_value);
  if (sequence) return sequence.values.map(structureOf);
  if (value.named_tuple_value)
    return Object.fromEntries(
      value.named_tuple_value.values.map(({ key, value }) => [key, structureOf(value)]),
    );
  const fields = value.dict_value?.fields;
  if (fields)
    return Object.fromEntries(
      Object.keys(fields)
        .sort()
        .map((key) => [key, structureOf(fields[key])]),
    );
  if (value.int64_value !== undefined) return Number(value.int64_value);
  return value.bool_value ?? value.float64_value ?? value.string_value ?? FOREIGN;
}

const specsIn = (structure: unknown): Spec[] => leavesOf(structure).filter((leaf) => leaf instanceof Spec);

function describe(structure: unknown): string {
  if (structure instanceof Spec) return `${structure.dtype} ${showShape(structure.shape)}`;
  if (Array.isArray(structure)) return `(${structure.map(describe).join(", ")})`;
  if (!isRecord(structure)) return show(structure);
  return `{ ${Object.entries(structure)
    .map(([key, item]) => `${key}: ${describe(item)}`)
    .join(", ")} }`;
}

/** One trace of a saved function. Keyword arguments, if it has any, go in an object after the others. */
class Overload {
  readonly parameters: readonly unknown[];
  readonly call: (inputs: Tensor[]) => unknown;

  constructor(runner: LiveRunner, name: string, concrete: string) {
    const saved = runner.layout.objects.concrete_functions[concrete]!;
    const [positional, keywords] = structureOf(saved.canonicalized_input_signature) as [unknown[], object];
    this.parameters = Object.keys(keywords).length > 0 ? [...positional, keywords] : positional;
    const program = runner.lazily(name, specsIn(this.parameters), (params) =>
      runner.interpreter.call(concrete, [
        ...params,
        ...saved.bound_inputs.map((id) => runner.state.object(id)),
      ]),
    );
    const result = structureOf(saved.output_signature);
    this.call = (inputs) => {
      const outputs = callProgram(program(), [...inputs, ...program().captures], false);
      // The parts of a ragged or sparse result are given as they are.
      if (leavesOf(result).includes(FOREIGN)) return disposable(outputs);
      return disposable(mapLeaves(result, (leaf) => (leaf instanceof Spec ? outputs.shift() : leaf)));
    };
  }

  /** The tensors among the arguments, if they suit this trace. One that is left out must be false or None. */
  match(args: readonly unknown[]): Tensor[] | undefined {
    const expected = leavesOf(this.parameters.slice(0, args.length));
    if (leavesOf(this.parameters.slice(args.length)).some(Boolean)) return undefined;
    try {
      const inputs: Tensor[] = [];
      const suits = leavesLike(this.parameters.slice(0, args.length), args, { what: "" }).every(
        (given, i) => {
          const spec = expected[i];
          if (!(spec instanceof Spec)) return spec === (given ?? null);
          const input = asTensor(given, "", spec.dtype);
          inputs.push(input);
          return input.dtype === spec.dtype && compatibleShapes(spec.shape, partialShapeOf(input));
        },
      );
      return suits ? inputs : undefined;
    } catch {
      return undefined;
    }
  }
}

/** The functions that are attributes of the model's root object, by name. */
export function savedFunctions(runner: LiveRunner, checkAlive: () => void): [string, ModelFunction][] {
  const { nodes } = runner.layout.objects;
  return (nodes[0]?.children ?? []).flatMap(({ node_id, local_name: name }) => {
    const { function: polymorphic, bare_concrete_function: bare } = nodes[node_id]!;
    const names = polymorphic?.concrete_functions ?? (bare ? [bare.concrete_function_name] : []);
    const overloads = names.map((concrete) => new Overload(runner, name, concrete));
    const call: ModelFunction = (...args) =>
      tidy(() => {
        checkAlive();
        for (const overload of overloads) {
          const inputs = overload.match(args);
          if (inputs) return overload.call(inputs);
        }
        const choices = overloads.map(({ parameters }) => describe(parameters)).join(" or ");
        throw invalid(
          `Cannot call ${name}: the arguments suit none of the traces that were saved. It takes ${choices}`,
        );
      });
    return overloads.length > 0 ? [[name, call] as [string, ModelFunction]] : [];
  });
}
