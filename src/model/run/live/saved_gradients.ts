/** The gradients that `tf.custom_gradient` saves with a model: a marked `IdentityN`, and a function for it. */
import type { NodeDef } from "../../../../meta/protos/mod.ts";
import { customGradient } from "../../../autodiff/custom_gradient.ts";
import { raw } from "../../../ops/raw.ts";
import { leavesOf } from "../../../tensor/structure.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Layout } from "./layout.ts";
import { Spec, structureOf } from "./structured_value.ts";

/** A function from the gradients of an `IdentityN`'s outputs to those of its inputs. */
export interface SavedGradient {
  readonly name: string;
  /** What it takes after them: tensors of the forward pass by name, and objects of the model by id. */
  readonly captures: readonly (string | number)[];
  /** For each input, whether it gives a gradient. */
  readonly gives: readonly boolean[];
}

/** Gives a function that finds a node's saved gradient. */
export function savedGradients({ graph, objects }: Layout): (node: NodeDef) => SavedGradient | undefined {
  const registered = new Map(
    graph.library?.registered_gradients.map((entry) => [entry.registered_op_type, entry.gradient_func]),
  );
  return ({ op, attr }) => {
    if (op !== "IdentityN") return undefined;
    const name = registered.get(new TextDecoder().decode(attr._gradient_op_type?.s));
    const saved = name === undefined ? undefined : objects.concrete_functions[name];
    if (!saved) return undefined;
    const results = [structureOf(saved.output_signature)].flat();
    return {
      name: name!,
      captures: saved.bound_inputs.map((id) => objects.nodes[id]?.captured_tensor?.name ?? id),
      gives: results.map((result) => leavesOf(result).some((leaf) => leaf instanceof Spec)),
    };
  };
}

/** What a saved gradient needs of the function that it is in. */
interface Frame {
  capture(source: string | number): Tensor | undefined;
  call(name: string, args: readonly Tensor[]): Tensor[];
}

/** Copies of `inputs`, whose gradient is the saved one. `undefined` if that uses a tensor that is out of reach. */
export function withSavedGradient(
  { name, captures, gives }: SavedGradient,
  inputs: readonly Tensor[],
  frame: Frame,
): Tensor[] | undefined {
  const captured = captures.map((source) => frame.capture(source));
  if (captured.includes(undefined)) return undefined;
  const identity = customGradient((value: Tensor[]) => {
    // What is made here lives as long as the gradient may be asked for. The model itself keeps its resources.
    const kept = captured.map((tensor) => (tensor!.dtype === "resource" ? tensor! : raw.Identity(tensor!)));
    const gradient = (upstream: Tensor[]) => {
      const results = frame.call(name, [...upstream, ...kept]);
      return inputs.map((_, i) => (gives[i] ? results.shift() : null));
    };
    return { value, gradient };
  });
  return [...identity([...inputs])];
}
