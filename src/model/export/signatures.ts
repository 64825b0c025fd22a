/** Traces the functions that become a model's signatures. */

import { Buffer } from "node:buffer";
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { checkPartialShape } from "../../../meta/attrs.ts";
import { DTYPES, isDType } from "../../../meta/dtypes.ts";
import { show } from "../../../meta/show.ts";
import { callSync, checkOptions, refuseAsync } from "../../base/options.ts";
import type { TensorSpec } from "../../function/arguments.ts";
import { Traced } from "../../function/program.ts";
import type { TensorType } from "../../tensor/backing.ts";
import { asTensor } from "../../tensor/convert.ts";
import { Operand } from "../../tensor/operand.ts";
import { isRecord } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";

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
  readonly inputs?: { readonly [Name in keyof Inputs]: TensorSpec };
}

/** Inputs and outputs are sorted by name, which is how Python flattens a dict. */
export interface TracedSignature {
  readonly traced: Traced;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
}

type Named<T> = [name: string, value: T][];
type Convention = (inputs: Named<Tensor>) => unknown[];

const byName: Convention = (inputs) => [Object.fromEntries(inputs)];
const inOrder: Convention = (inputs) => inputs.map(([, input]) => input);

export function traceSignature(name: string, spec: SignatureSpec): TracedSignature {
  const attempt = `save the signature ${show(name)}`;
  if (name === "" || name.startsWith("__saved_model_"))
    throw invalid(`Cannot ${attempt}: that name is not allowed. Use one such as "serving_default"`);
  checkOptions(attempt, spec, ["fn", "inputs"]);
  const { fn } = spec;
  refuseAsync(`the signature ${show(name)}`, fn);
  const declared = inputTypes(attempt, spec.inputs ?? {});
  const inputs = sorted(declared);

  const trace = (convention: Convention): TracedSignature => {
    let outputs: Named<Tensor> = [];
    const body = (params: Tensor[]): Tensor[] => {
      const named = new Map(inputs.map(([input], i) => [input, params[i]!]));
      const args = convention(declared.map(([input]) => [input, named.get(input)!]));
      const returned = callSync(`the signature ${show(name)}`, () => Reflect.apply(fn, spec, args));
      outputs = sorted(outputsOf(attempt, returned));
      return outputs.map(([, output]) => output);
    };
    const traced = new Traced(name, [body], { types: inputs.map(([, type]) => type) });
    return { traced, inputs: inputs.map(([input]) => input), outputs: outputs.map(([output]) => output) };
  };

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
    `Cannot ${attempt}: its function fails both ways.\nGiven an object of tensors: ${named.message}\nGiven the tensors in order: ${positional.message}`,
    { cause: positional },
  );
}

function sorted<T>(named: Named<T>): Named<T> {
  return named.toSorted(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
}

function inputTypes(attempt: string, inputs: unknown): Named<TensorType> {
  if (!isRecord(inputs))
    throw invalid(`Cannot ${attempt}: inputs must be such as { x: { dtype, shape } }, not ${show(inputs)}`);
  return Object.entries(inputs).map(([name, spec]) => {
    const refuse = (problem: string): never => {
      throw invalid(`Cannot ${attempt}: input ${show(name)} ${problem}`);
    };
    if (name === "") refuse("needs a name");
    if (!isRecord(spec) && !(spec instanceof Operand))
      refuse(`must be a { dtype, shape }, not ${show(spec)}`);
    const { dtype, shape = null } = spec as TensorSpec;
    if (!isDType(dtype) || DTYPES[dtype].kind === "opaque") refuse(`cannot have the dtype ${show(dtype)}`);
    return [
      name,
      { dtype, shape: checkPartialShape(shape, (problem) => refuse(`has a shape that ${problem}`)) },
    ];
  });
}

function outputsOf(attempt: string, returned: unknown): Named<Tensor> {
  const listed = returned instanceof Operand ? [returned] : returned;
  let named: Named<unknown> = [];
  if (Array.isArray(listed)) named = listed.map((output, i) => [`output_${i}`, output]);
  else if (typeof listed === "object" && listed !== null) named = Object.entries(listed);
  if (named.length === 0)
    throw invalid(`Cannot ${attempt}: its function returned ${show(returned)}. Return an object of tensors`);
  return named.map(([name, output]) => {
    if (!(output instanceof Operand))
      throw invalid(`Cannot ${attempt}: output ${show(name)} must be a tensor, not ${show(output)}`);
    if (DTYPES[(output as Operand).dtype].kind === "opaque")
      throw invalid(
        `Cannot ${attempt}: output ${show(name)} is a ${output.dtype}, which cannot leave a model`,
      );
    return [name, asTensor(output, attempt)];
  });
}
