/** Traces the functions that become a model's signatures. */

import { Buffer } from "node:buffer";
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { DTYPES, isDType } from "../../../meta/dtypes.ts";
import { show } from "../../../meta/show.ts";
import { callSync, checkChoice, checkOptions, refuseAsync } from "../../base/options.ts";
import { Traced } from "../../function/program.ts";
import {
  type CompositeTensorSpec,
  checkSpec,
  type Declared,
  type TensorSpec,
} from "../../function/signature.ts";
import {
  assemble,
  type Composite,
  isComposite,
  partsOf,
  partTypesOf,
  specOf,
} from "../../tensor/composite.ts";
import { asTensor } from "../../tensor/convert.ts";
import { Operand } from "../../tensor/operand.ts";
import { isRecord } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { bySlot, type Slot } from "./slots.ts";

/** One signature of a model that is to be saved. */
export interface SignatureSpec<Inputs = Record<string, TensorSpec>> {
  /**
   * Takes one object of tensors by name, or else the tensors in the order of `inputs`. Returns an object of
   * tensors, or one tensor or an array, which are named `output_0`, `output_1`...
   */
  readonly fn:
    | ((inputs: { [Name in keyof Inputs]: Tensor } & Tensor, ...others: Tensor[]) => unknown)
    // This admits a function that declares its own parameter types, and leaves the others to be inferred.
    | CallableFunction;
  /** The dtype and shape of each input. `null` is a size that may vary, such as the batch's. */
  readonly inputs?: { readonly [Name in keyof Inputs]: TensorSpec | CompositeTensorSpec };
  /** Which way `fn` takes them. Without it, `fn` is traced the first way and, if that throws, the second. */
  readonly arguments?: "named" | "positional";
}

/** Inputs and outputs are sorted by name, which is how Python flattens a dict. */
export interface TracedSignature {
  readonly traced: Traced;
  readonly inputs: readonly Slot[];
  readonly outputs: readonly Slot[];
}

type Value = Tensor | Composite;
type Named<T> = [name: string, value: T][];
type Convention = (inputs: Named<Value>) => unknown[];

const byName: Convention = (inputs) => [Object.fromEntries(inputs)];
const inOrder: Convention = (inputs) => inputs.map(([, input]) => input);

export function traceSignature(name: string, spec: SignatureSpec): TracedSignature {
  const attempt = `save the signature ${show(name)}`;
  if (name === "" || name.startsWith("__saved_model_"))
    throw invalid(`Cannot ${attempt}: that name is not allowed. Use one such as "serving_default"`);
  checkOptions(attempt, spec, ["fn", "inputs", "arguments"]);
  const { fn } = spec;
  refuseAsync(`the signature ${show(name)}`, fn);
  const declared = inputTypes(attempt, spec.inputs ?? {});
  const inputs = sorted(declared);

  const slots = inputs.map(([name, type]): Slot => ("kind" in type ? { name, composite: type } : { name }));
  const types = inputs.flatMap(([, type]) => ("kind" in type ? partTypesOf(type) : type));

  const trace = (convention: Convention): TracedSignature => {
    let outputs: Slot[] = [];
    const body = (params: Tensor[]): Tensor[] => {
      const named = new Map(
        bySlot(slots, params).map(([{ name, composite }, parts]) => [
          name,
          composite ? assemble(composite, parts) : parts[0]!,
        ]),
      );
      const args = convention(declared.map(([input]) => [input, named.get(input)!]));
      const returned = callSync(`the signature ${show(name)}`, () => Reflect.apply(fn, spec, args));
      const results = sorted(outputsOf(attempt, returned));
      outputs = results.map(([name, value]) =>
        isComposite(value) ? { name, composite: specOf(value) } : { name },
      );
      return results.flatMap(([, value]) => (isComposite(value) ? partsOf(value) : value));
    };
    const traced = new Traced(name, [body], { types });
    return { traced, inputs: slots, outputs };
  };

  if (spec.arguments !== undefined) {
    const form = checkChoice(attempt, "arguments", spec.arguments, ["named", "positional"]);
    return trace(form === "named" ? byName : inOrder);
  }
  if (fn.length > 1) return trace(inOrder);
  // Nothing tells `(x) => ...` from `(inputs) => ...`, and a compiled function hides its parameters.
  try {
    return trace(byName);
  } catch (first) {
    try {
      return trace(inOrder);
    } catch (second) {
      throw tellingError(attempt, first, second);
    }
  }
}

/** Of a function's failures on named and on positional inputs, the one that is not about how it was called. */
function tellingError(attempt: string, named: unknown, positional: unknown): unknown {
  if (!(named instanceof Error && positional instanceof Error) || named.message === positional.message)
    return named;
  if (positional instanceof TypeError || /\bundefined\b/.test(positional.message)) return named;
  if (!(named instanceof TensorFlowError && positional instanceof TensorFlowError))
    return named instanceof TypeError || named instanceof TensorFlowError ? positional : named;
  return new TensorFlowError(
    positional.code,
    `Cannot ${attempt}: its function fails both ways.\nGiven an object of tensors: ${named.message}\nGiven the tensors in order: ${positional.message}\nSay which it takes with arguments: "named" or "positional"`,
    { cause: positional },
  );
}

function sorted<T>(named: Named<T>): Named<T> {
  return named.toSorted(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
}

function inputTypes(attempt: string, inputs: unknown): Named<Declared> {
  if (!isRecord(inputs))
    throw invalid(`Cannot ${attempt}: inputs must be such as { x: { dtype, shape } }, not ${show(inputs)}`);
  return Object.entries(inputs).map(([name, spec]) => {
    const refuse = (problem: string): never => {
      throw invalid(`Cannot ${attempt}: input ${show(name)} ${problem}`);
    };
    if (name === "") refuse("needs a name");
    if (isComposite(spec)) return [name, specOf(spec)];
    if (!isRecord(spec) && !(spec instanceof Operand))
      refuse(`must be a { dtype, shape }, not ${show(spec)}`);
    const { dtype } = spec as TensorSpec;
    if (!isDType(dtype) || DTYPES[dtype].kind === "opaque") refuse(`cannot have the dtype ${show(dtype)}`);
    // `optional` comes with the signatures of a loaded model.
    if (isRecord(spec) && !("kind" in spec)) checkOptions(attempt, spec, ["dtype", "shape", "optional"]);
    return [name, checkSpec(spec, attempt, (problem) => refuse(`is wrong: ${problem}`))];
  });
}

function outputsOf(attempt: string, returned: unknown): Named<Value> {
  const listed = returned instanceof Operand || isComposite(returned) ? [returned] : returned;
  let named: Named<unknown> = [];
  if (Array.isArray(listed)) named = listed.map((output, i) => [`output_${i}`, output]);
  else if (typeof listed === "object" && listed !== null) named = Object.entries(listed);
  if (named.length === 0)
    throw invalid(`Cannot ${attempt}: its function returned ${show(returned)}. Return an object of tensors`);
  return named.map(([name, output]) => {
    if (isComposite(output)) return [name, output];
    if (!(output instanceof Operand))
      throw invalid(`Cannot ${attempt}: output ${show(name)} must be a tensor, not ${show(output)}`);
    if (DTYPES[(output as Operand).dtype].kind === "opaque")
      throw invalid(
        `Cannot ${attempt}: output ${show(name)} is a ${output.dtype}, which cannot leave a model`,
      );
    return [name, asTensor(output, attempt)];
  });
}
