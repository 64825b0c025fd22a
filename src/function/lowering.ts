/**
 * Gradients of the raw ops that run functions. Under a tape, such an op is not run as it is: its functions
 * run through `cond`, `switchCase` and `whileLoop`, which keep what a backward pass needs.
 */
import type { FunctionRef } from "../../meta/op_def.ts";
import { decode } from "../../meta/protos/mod.ts";
import { isUserRule } from "../autodiff/registry.ts";
import { tapesTracking } from "../autodiff/tape.ts";
import { currentBuilder } from "../graph/builder.ts";
import { findFunction, type NativeFunction } from "../graph/function_library.ts";
import { functionDefOf } from "../graph/graph_function.ts";
import type { Call } from "../ops/plan.ts";
import { raw } from "../ops/raw.ts";
import { lowering } from "../ops/state.ts";
import { asTensor } from "../tensor/convert.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { allowingUnknownSizes } from "../tensor/unknown_sizes.ts";
import { callProgram } from "./call.ts";
import { cond, switchCase } from "./cond.ts";
import { Interpreter } from "./interpreter.ts";
import { programOf } from "./program.ts";
import { whileLoop } from "./while_loop.ts";

type Callee = (args: readonly Tensor[]) => Tensor[];
type Lowering = (inputs: readonly Tensor[], callees: Callee[]) => Tensor[];

const truth = (x: Tensor) => (x.dtype === "bool" && x.rank === 0 ? x : raw.ToBool(x)) as Tensor<"bool">;

const lowerCall: Lowering = (inputs, [f]) => f!(inputs);

const lowerIf: Lowering = ([selector, ...args], [whenTrue, whenFalse]) =>
  cond(
    truth(selector!),
    () => whenTrue!(args),
    () => whenFalse!(args),
  );

const lowerCase: Lowering = ([index, ...args], branches) =>
  switchCase(
    index as Tensor<"int32">,
    branches.map((branch) => () => branch(args)),
  );

/** A resource cannot change from step to step, so it is captured, and its gradient is summed. */
const lowerWhile: Lowering = (inputs, [test, body]) => {
  const carried = (all: readonly Tensor[]) => all.filter((_, i) => inputs[i]!.dtype !== "resource");
  const merged = (state: readonly Tensor[]) => {
    const rest = state.values();
    return inputs.map((input) => (input.dtype === "resource" ? input : rest.next().value!));
  };
  const step = (args: Tensor[]) => {
    // A compiled body does not return its captures.
    const next = body!(args);
    return carried([...next, ...args.slice(next.length)]);
  };
  const final = whileLoop(
    (state) => truth(test!(merged(state))[0]!),
    (state) => step(merged(state)),
    carried(inputs),
    { spread: false },
  );
  return merged(final);
};

const LOWERINGS: ReadonlyMap<string, Lowering> = new Map([
  ["If", lowerIf],
  ["StatelessIf", lowerIf],
  ["Case", lowerCase],
  ["StatelessCase", lowerCase],
  ["While", lowerWhile],
  ["StatelessWhile", lowerWhile],
  ["PartitionedCall", lowerCall],
  ["StatefulPartitionedCall", lowerCall],
]);

/** The ops that are differentiated this way. */
export const loweredOps = (): string[] => [...LOWERINGS.keys()];

/** A compiled function runs as itself, and so keeps its custom gradients. Any other is run node by node. */
function calleeOf(fn: NativeFunction): Callee | undefined {
  const program = programOf(fn);
  if (program) return (args) => callProgram(program, args, false);
  const defs = [...fn.closure()].map(({ allocation }) =>
    decode("FunctionDef", functionDefOf(allocation.pointer)),
  );
  if (defs.some(({ signature }) => signature!.attr.length > 0)) return undefined;
  return (args) => {
    using interpreter = new Interpreter(defs, "");
    return interpreter.call(fn.name, args);
  };
}

function namedFunctions({ def, attrs }: Call): string[] {
  const refs = def.attrs.flatMap(({ name, type }) => (type.includes("func") ? attrs[name] : []));
  return (refs as FunctionRef[]).map(({ name }) => name);
}

function lower(call: Call, inputs: readonly Tensor[]): Tensor[] | undefined {
  const op = call.def.name;
  const state = currentBuilder()?.state;
  const known = LOWERINGS.get(op);
  if (!(known || findFunction(op, state)) || isUserRule(op) || tapesTracking(inputs).length === 0)
    return undefined;
  const callees = (known ? namedFunctions(call) : [op]).map((name) => {
    const fn = findFunction(name, state);
    return fn && calleeOf(fn);
  });
  if (!callees.every((callee) => callee !== undefined)) return undefined;
  const run = () => (known ?? lowerCall)(inputs, callees);
  // An output may be one of the inputs, and the caller disposes each.
  return tidy(() => allowingUnknownSizes(run).map((output) => asTensor(output, `run ${op}`)));
}

lowering.lower = lower;
