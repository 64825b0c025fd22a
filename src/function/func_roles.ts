/** How each op calls the functions in its attrs, and what its other attrs must then be. */

import type { Attrs, OpDef } from "../../meta/op_def.ts";
import { endpointOf } from "../graph/endpoints.ts";
import { eagerElementOf, elementFromAttrs } from "../ops/dataset_elements.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { typeOf, type ValueType } from "./value_type.ts";

export type Types = readonly ValueType[];
/** The tensors of each of an op's input args, by name. */
export type NamedInputs = Record<string, Tensor[]>;

const PASSES_ITS_LIST = /^((Stateless|Xla)?(If|Case|While)|For|(Stateful)?PartitionedCall|RemoteCall)$/;
const LOOPS = /^((Stateless|Xla)?While|For)$/;
const COMBINES_SCALARS = /^Xla(Reduce|ReduceWindow|Scatter|SelectAndScatter)$/;
const TAKES_ELEMENT = /^(f|predicate|key_func|shard_func)$/;

/** The list input whose tensors the op passes to this function after any others. */
export function listFor({ name, inputs }: OpDef, attr: string): string | undefined {
  if (PASSES_ITS_LIST.test(name)) return inputs.at(-1)!.name;
  if (attr === "branches") return undefined;
  const names = [`${attr}_other_arguments`, `${attr}_other_args`, "other_arguments"];
  return inputs.find((arg) => names.includes(arg.name) || arg.name.startsWith("captured_"))?.name;
}

/** Whether the op gives back its list, captures and all. */
export function isLoop({ name }: OpDef): boolean {
  return LOOPS.test(name);
}

/** The input whose next value is the start of what this function returns. */
export function stateFor(def: OpDef, attr: string): string | undefined {
  if (isLoop(def)) return attr === "body" ? "input" : undefined;
  return def.inputs.find(({ name }) => name === "initial_state")?.name;
}

/** What the op passes ahead of its list, where that is known. `typesOf` gives the types of an input arg. */
export function leadingTypes(
  { name }: OpDef,
  attr: string,
  { inputs, typesOf }: { inputs: NamedInputs; typesOf: (arg: string) => Types },
): Types | undefined {
  if (name === "For") return [{ dtype: "int32", shape: [] }];
  if (PASSES_ITS_LIST.test(name) || attr === "dataset_factory") return [];
  if (name === "GeneratorDataset") return attr === "init_func" ? [] : undefined;
  if (name === "MapDefun")
    return typesOf("arguments").map(({ dtype, shape }) => ({ dtype, shape: shape?.slice(1) ?? null }));
  if (COMBINES_SCALARS.test(name))
    return new Array(2).fill({ dtype: (inputs.operand ?? inputs.input)![0]!.dtype, shape: [] });
  const element = TAKES_ELEMENT.test(attr) && inputs.input_dataset && elementOf(inputs.input_dataset[0]!);
  return element ? [...typesOf("initial_state"), ...element] : undefined;
}

export function elementOf(dataset: Tensor): Types | undefined {
  if (dataset.dtype !== "variant") return undefined;
  const operation = endpointOf(dataset)?.operation;
  return operation ? elementFromAttrs(operation.type, operation.attrs) : eagerElementOf(dataset);
}

/** What a function returns. `element` is for one that returns a dataset. */
export interface Returned {
  readonly types: Types;
  readonly element: Types | undefined;
}

/** The attrs that describe the op's outputs, as far as they follow from its function. */
export function impliedAttrs({ name, attrs }: OpDef, inputs: NamedInputs, returned: Returned): Attrs {
  if (attrs.some((attr) => attr.name === "Tout") && name !== "SymbolicGradient")
    return { Tout: returned.types.map(({ dtype }) => dtype) };
  const types = outputTypes(name, inputs, returned);
  if (!types) return {};
  return { output_types: types.map(({ dtype }) => dtype), output_shapes: types.map(({ shape }) => shape) };
}

function outputTypes(op: string, inputs: NamedInputs, { types, element }: Returned): Types | undefined {
  if (/^((Parallel)?Map|Reduce)Dataset|^MapDefun/.test(op)) return types;
  if (op === "ScanDataset") return types.slice(inputs.initial_state!.length);
  if (/(Filter|TakeWhile)Dataset/.test(op)) return elementOf(inputs.input_dataset![0]!);
  return /Interleave|^FlatMap/.test(op) ? element : undefined;
}

/** The types that hold both for a state and for its next value. */
export function widen(state: Types, next: Types): Types {
  return state.map((type, i) => {
    const other = next[i]!.shape;
    const sameRank = other && type.shape?.length === other.length;
    return {
      ...type,
      shape: sameRank ? type.shape!.map((size, axis) => (size === other[axis] ? size : -1)) : null,
    };
  });
}

export function typesOfInputs(inputs: NamedInputs): Record<string, Types> {
  return Object.fromEntries(Object.entries(inputs).map(([name, tensors]) => [name, tensors.map(typeOf)]));
}
