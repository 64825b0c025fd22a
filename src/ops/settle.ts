/** Settles a call: validates the attrs, infers those that the inputs imply, and works out the outputs. */
import { invalid, TensorFlowError } from "../../ffi/error.ts";
import { checkAttrs, withDefaults } from "../../meta/attrs.ts";
import type { DType } from "../../meta/dtypes.ts";
import { LIMITS } from "../../meta/limits.ts";
import {
  type ArgDef,
  type AttrDef,
  type Attrs,
  type AttrValue,
  type FunctionRef,
  isList,
  type OpDef,
} from "../../meta/op_def.ts";
import { toData } from "../tensor/create.ts";
import { inContext } from "../tensor/flatten.ts";
import { checkDTypeIsKnown } from "../tensor/known_dtypes.ts";
import { dataOf, Tensor } from "../tensor/tensor.ts";
import type { Call, GivenAttrs } from "./plan.ts";

export function settle(
  def: OpDef,
  inputs: readonly { readonly dtype: DType }[],
  counts: readonly number[] | undefined,
  given: GivenAttrs = {},
): Call {
  const inputCounts = counts ?? def.inputs.map(() => 1);
  const inputTypes = inputs.map((input) => input.dtype);
  const explicit = checkAttrs(def, given, (attr, value) => adapt(def, attr, value));
  inferAttrs(def, splitByCounts(inputTypes, inputCounts), explicit);
  const attrs = withDefaults(def, explicit);
  const outputs = def.outputs.map((arg) => typesOfArg(def, arg, attrs));
  const outputTypes = outputs.flat();
  for (const dtype of outputTypes) checkDTypeIsKnown(dtype);
  const outputCounts = outputs.map((types) => types.length);
  return { def, attrs, explicit, inputCounts, outputCounts, inputTypes, outputTypes, prepared: undefined };
}

/** One array for each arg. */
export function splitByCounts<T>(flat: readonly T[], counts: readonly number[]): T[][] {
  let end = 0;
  return counts.map((count) => {
    end += count;
    return flat.slice(end - count, end);
  });
}

/** Key of the method by which a function makes itself known where ops are going, and gives its name. */
export const AS_FUNCTION: unique symbol = Symbol("asFunction");

function adapt(def: OpDef, attr: AttrDef, value: unknown): unknown {
  if (attr.type.includes("func"))
    return (value as { [AS_FUNCTION]?(): FunctionRef })?.[AS_FUNCTION]?.() ?? value;
  if (!attr.type.includes("tensor") || (typeof value === "object" && value && "content" in value))
    return value;
  try {
    return value instanceof Tensor ? dataOf(value) : toData(value);
  } catch (error) {
    throw inContext(error, `run ${def.name}: attr ${attr.name}`, def.name);
  }
}

/** Adds to `attrs` what the inputs' dtypes and counts imply, and refuses any disagreement. */
function inferAttrs(def: OpDef, types: readonly DType[][], attrs: Record<string, AttrValue>): void {
  const refuse = (problem: string): never => {
    throw invalid(`Cannot run ${def.name}: ${problem}`, def.name);
  };
  /** For each attr that an input has settled, the fact that did: "x is float32". */
  const reasons = new Map<string, string>();
  const infer = (name: string, value: AttrValue, reason: string, advice = "") => {
    if (!Object.hasOwn(attrs, name)) {
      attrs[name] = value;
      reasons.set(name, reason);
    } else if (String(attrs[name]) !== String(value)) {
      const earlier = reasons.get(name);
      refuse(
        earlier ? `${reason}, but ${earlier}${advice}` : `${reason}, but attr ${name} is ${attrs[name]}`,
      );
    }
  };

  def.inputs.forEach((arg, index) => {
    const dtypes = types[index]!;
    const attr = def.attrs.find(({ name }) => name === (arg.typeAttr ?? arg.typeListAttr));
    const lengthAttr = def.attrs.find(({ name }) => name === (arg.numberAttr ?? arg.typeListAttr));
    const length = `${arg.name} has ${dtypes.length} ${dtypes.length === 1 ? "tensor" : "tensors"}`;
    if (dtypes.length < (lengthAttr?.minimum ?? 0))
      refuse(`${length}, and needs at least ${lengthAttr!.minimum}`);
    if (arg.numberAttr) infer(arg.numberAttr, dtypes.length, length);
    dtypes.forEach((dtype, i) => {
      const fact = `${arg.name}${isList(arg) ? `[${i}]` : ""} is ${dtype}`;
      if (arg.dtype && dtype !== arg.dtype) refuse(`${fact}, and must be ${arg.dtype}`);
      if (attr?.allowed && !attr.allowed.includes(dtype)) {
        refuse(`${fact}, and ${attr.name} must be one of ${attr.allowed.join(", ")}`);
      }
      if (arg.typeAttr) infer(arg.typeAttr, dtype, fact, ". They must have the same dtype: cast one of them");
    });
    if (arg.typeListAttr) infer(arg.typeListAttr, dtypes, `${arg.name} holds [${dtypes.join(", ")}]`);
  });
}

export function typesOfArg(def: OpDef, arg: ArgDef, attrs: Attrs): DType[] {
  if (arg.typeListAttr) return attrs[arg.typeListAttr] as DType[];
  const dtype = arg.typeAttr ? (attrs[arg.typeAttr] as DType) : arg.dtype;
  if (!dtype) {
    const problem = `its output ${arg.name} has a dtype that is unknown here`;
    throw new TensorFlowError("UNIMPLEMENTED", `Cannot run ${def.name}: ${problem}`, { op: def.name });
  }
  const count = arg.numberAttr ? (attrs[arg.numberAttr] as number) : 1;
  if (count >= 0 && count <= LIMITS.listLength) return new Array(count).fill(dtype);
  throw invalid(
    `Cannot run ${def.name}: attr ${arg.numberAttr} must be from 0 to ${LIMITS.listLength}, not ${count}`,
    def.name,
  );
}
