/** The one path that every op takes: bind, settle, guard, execute, record. */

import { invalid } from "../../ffi/error.ts";
import { relieve } from "../../ffi/reclaim.ts";
import type { DType } from "../../meta/dtypes.ts";
import { isList } from "../../meta/op_def.ts";
import { show } from "../../meta/show.ts";
import { adopt, group } from "../tensor/scope.ts";
import { isEager, Tensor } from "../tensor/tensor.ts";
import { Inputs } from "./bind.ts";
import { guardCall } from "./guards/eager.ts";
import type { Call, GivenAttrs, Plan } from "./plan.ts";
import { planFor } from "./plans.ts";
import { settle, splitByCounts } from "./settle.ts";
import { lowering, mode } from "./state.ts";
import { adaptSizes } from "./weak_sizes.ts";

/** One output arg: a tensor, or a list. */
export type Output = Tensor | Tensor[];

/** Key of the method by which a function in a `func` attr takes over the call, to add what it captures. */
export const RUN_OP: unique symbol = Symbol("runOp");

/**
 * Runs an op on one argument for each of its input args. Gives `undefined` for no output, the output
 * itself for one, and a tuple for several.
 */
export function dispatch(
  plan: Plan,
  args: readonly unknown[],
  given: GivenAttrs | undefined,
): Output | Output[] | undefined {
  if (plan.funcAttrs && given) {
    const values = plan.funcAttrs.flatMap((name) => given[name]) as (
      | { [RUN_OP]?: typeof dispatch }
      | undefined
    )[];
    const takeOver = values.find((value) => value?.[RUN_OP])?.[RUN_OP];
    if (takeOver) return takeOver(plan, args, given);
  }
  if (!plan.hasListInput && areTensors(args, plan.def.inputs.length))
    return run(plan, args, undefined, given);
  const inputs = bind(plan, args, given);
  try {
    return run(plan, inputs.tensors, inputs.counts, given);
  } finally {
    inputs.dispose();
  }
}

const stack = (items: unknown[]) => dispatch(planFor("Pack"), [items], undefined) as Tensor;
const cast = (x: Tensor, DstT: DType) => dispatch(planFor("Cast"), [x], { DstT }) as Tensor;

/** An op's arguments as tensors. */
export function bind(plan: Plan, args: readonly unknown[], given: GivenAttrs | undefined): Inputs {
  return new Inputs(plan, args, given, stack);
}

function areTensors(args: readonly unknown[], count: number): args is Tensor[] {
  for (let i = 0; i < count; i++) if (!(args[i] instanceof Tensor)) return false;
  return true;
}

function run(
  plan: Plan,
  inputs: readonly Tensor[],
  counts: readonly number[] | undefined,
  given: GivenAttrs | undefined,
): Output | Output[] | undefined {
  const name = given?.name;
  if (name !== undefined && typeof name !== "string") {
    throw invalid(`Cannot run ${plan.def.name}: name must be a string, not ${show(name)}`, plan.def.name);
  }
  let call = plan.recall(inputs, counts, given);
  let remembered = true;
  if (!call) {
    const adapted = adaptSizes(plan, inputs, counts, cast);
    if (adapted) return run(plan, adapted, counts, given);
    call = settle(plan.def, inputs, counts, given);
    remembered = plan.remember(call, given);
  }
  try {
    if (plan.guard && areKnown(inputs)) guardCall(plan.guard, call, inputs);
    return arrange(call, perform(call, inputs, name));
  } finally {
    if (!remembered) call.prepared?.[Symbol.dispose]();
  }
}

/** A graph guards its own nodes, but cannot look into the resources that it captures. */
function areKnown(inputs: readonly Tensor[]): boolean {
  return (inputs.length > 0 || !mode.executor.addsNodes) && inputs.every(isEager);
}

/** Executes a settled call and shows it to the recorders. Inputs and outputs are flat. */
export function perform(call: Call, given: readonly Tensor[], name?: string): Tensor[] {
  relieve();
  const inputs = mode.substitute ? given.map(mode.substitute) : given;
  const lowered = mode.recorders.length > 0 && lowering.lower?.(call, inputs);
  if (lowered) return lowered;
  const outputs = mode.executor.execute(call, inputs, name);
  for (let i = 0; i < outputs.length; i++) adopt(outputs[i]!);
  const { recorders } = mode;
  for (let i = 0; i < recorders.length; i++) recorders[i]!.record(call, inputs, outputs);
  return outputs;
}

function arrange({ def, outputCounts }: Call, flat: Tensor[]): Output | Output[] | undefined {
  const args = def.outputs;
  if (args.length === 0) return undefined;
  if (args.length === 1) return isList(args[0]!) ? group(flat) : flat[0];
  if (!args.some(isList)) return tuple(flat, args);
  const outputs = splitByCounts(flat, outputCounts).map((list, i) =>
    isList(args[i]!) ? group(list) : list[0]!,
  );
  return tuple(outputs, args);
}

/** Makes the outputs disposable as a whole, and reachable by name. */
export function tuple(outputs: Output[], args: readonly { name: string }[]): Output[] {
  for (let i = 0; i < args.length; i++) {
    const { name } = args[i]!;
    if (name !== "length") Object.defineProperty(outputs, name, { value: outputs[i] });
  }
  return group(outputs);
}
