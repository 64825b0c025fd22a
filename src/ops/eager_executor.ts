/** Runs ops at once, through `TFE_Execute`. */
import { TensorFlowError } from "../../ffi/error.ts";
import { Slots } from "../../ffi/memory.ts";
import { status, takeFailure } from "../../ffi/status.ts";
import { eager } from "../../ffi/symbols/eager.ts";
import type { DType } from "../../meta/dtypes.ts";
import type { PartialShape } from "../../meta/op_def.ts";
import { isAsyncExecution, recoverExecutor } from "../context/async_execution.ts";
import { awaitRemoteOp, isInCluster, settleClusterFailure } from "../context/remote_ops.ts";
import { EagerValue } from "../tensor/eager_value.ts";
import { backingOf, eagerValueOf, partialShapeOf, Tensor } from "../tensor/tensor.ts";
import { noteElement } from "./dataset_elements.ts";
import { wrapOps } from "./kernel_cache.ts";
import { eagerLiteral } from "./literals.ts";
import { observed, observers } from "./observers.ts";
import { type Application, spread, type Workaround } from "./one_dnn/workaround.ts";
import { explainFailure } from "./op_errors.ts";
import { borrowing, owning } from "./own_resources.ts";
import type { Call } from "./plan.ts";
import { planFor } from "./plans.ts";
import { PreparedOp } from "./prepared_op.ts";
import { settle } from "./settle.ts";
import type { Executor } from "./state.ts";
import { beginWrites } from "./writes.ts";

/** Out-parameters, shared because nothing calls back into JS while an op runs. */
let count: Slots | undefined;
let results: Slots | undefined;
let capacity = 0;

function execute(call: Call, inputs: readonly Tensor[], name: string | undefined): Tensor[] {
  return observers.length === 0 ? run(call, inputs) : runObserved(call, inputs, name);
}

/** Apart from `execute`, where its closures would cost every op an allocation. */
function runObserved(given: Call, inputs: readonly Tensor[], name: string | undefined): Tensor[] {
  return observed(
    (call: Call) => run(call, inputs),
    (observer, call, proceed) => observer.aroundOp?.({ call, inputs, name }, proceed),
  )(given);
}

function run(call: Call, inputs: readonly Tensor[]): Tensor[] {
  const prepared = PreparedOp.for(call);
  const { workaround } = prepared;
  return (workaround && runInstead(workaround, call, inputs)) ?? runPrepared(prepared, call, inputs);
}

/** Runs the ops that take the call's place, if it needs any. */
function runInstead(workaround: Workaround, call: Call, inputs: readonly Tensor[]): Tensor[] | undefined {
  const made: Tensor[] = [];
  const add = (...one: Application<Tensor>) => made[made.push(runAsGiven(...one)[0]!) - 1]!;
  try {
    const last = workaround(call, inputs, { isEager: true, shapeOf: partialShapeOf, add });
    return last && runAsGiven(...last);
  } finally {
    for (const tensor of made) tensor.dispose();
  }
}

/** Runs an op with no guard, workaround or observer. */
export function runAsGiven(...[op, args, attrs]: Application<Tensor>): Tensor[] {
  const plan = planFor(op);
  const [inputs, counts] = spread(args);
  const known = plan.recall(inputs, counts, attrs);
  const call = known ?? settle(plan.def, inputs, counts, attrs);
  const isKept = known !== undefined || plan.remember(call, attrs);
  try {
    return runPrepared(PreparedOp.for(call), call, inputs);
  } finally {
    if (!isKept) call.prepared?.[Symbol.dispose]();
  }
}

function runPrepared(prepared: PreparedOp, call: Call, inputs: readonly Tensor[]): Tensor[] {
  const { outputTypes } = call;
  const op = prepared.pointer;
  const outcome = status();
  count ??= new Slots(1);
  if (!results || outputTypes.length > capacity) {
    capacity = outputTypes.length + 16;
    results = new Slots(capacity);
  }
  count.setInt(0, outputTypes.length);

  let at = 0;
  try {
    for (; at < inputs.length; at++)
      eager.TFE_OpAddInput(op, eagerValueOf(inputs[at]!, "use").pointer, outcome);
  } catch (error) {
    prepared.reset();
    throw blameInput(call, at, error);
  }
  if (prepared.mayWrite) for (const write of beginWrites(call, inputs)) write.end();
  if (prepared.wrapper) wrapOps(true);
  eager.TFE_Execute(op, results.address, count.address, outcome);
  const failure = takeFailure(outcome) ?? (isInCluster() ? remoteFailure(outputTypes.length) : undefined);
  if (prepared.wrapper) wrapOps(false);
  if (failure) {
    prepared.reset();
    recoverExecutor(failure.message);
    throw explainFailure(call, settleClusterFailure(failure));
  }
  prepared.finish();

  const isPending = isAsyncExecution();
  const outputs: Tensor[] = [];
  for (let i = 0; i < outputTypes.length; i++) {
    const dtype = outputTypes[i]!;
    const pointer = results.pointer(i);
    const handle =
      dtype !== "resource"
        ? undefined
        : prepared.namesResource
          ? owning(pointer)
          : borrowing(pointer, inputs);
    outputs.push(
      handle ??
        new Tensor(dtype, isPending ? EagerValue.pending(pointer, dtype) : EagerValue.ready(pointer, dtype)),
    );
  }
  if (outputTypes[0] === "resource") describeResource(call, inputs, outputs[0]!);
  else if (outputTypes[0] === "variant") noteElement(call, outputs[0]!);
  return outputs;
}

/** The failure of an op that was sent to another task. Its outputs exist already, and are freed. */
function remoteFailure(outputs: number): ReturnType<typeof awaitRemoteOp> {
  const failure = awaitRemoteOp();
  for (let i = 0; failure && i < outputs; i++) eager.TFE_DeleteTensorHandle(results!.pointer(i));
  return failure;
}

/** The C API cannot say what an eager handle holds, so it is noted as the handle is made. */
function describeResource({ def, attrs }: Call, inputs: readonly Tensor[], handle: Tensor): void {
  if (def.name === "VarHandleOp") {
    backingOf(handle).contents = { dtype: attrs.dtype as DType, shape: attrs.shape as PartialShape };
  } else if (def.name === "Identity") {
    backingOf(handle).contents = backingOf(inputs[0]!).contents;
  }
}

function blameInput({ def, inputCounts }: Call, at: number, error: unknown): unknown {
  if (!(error instanceof TensorFlowError)) return error;
  const { name } = def.inputs.flatMap((arg, i) => new Array<typeof arg>(inputCounts[i]!).fill(arg))[at]!;
  return new TensorFlowError(error.code, `Cannot run ${def.name}: input ${name}: ${error.message}`, {
    op: def.name,
  });
}

export const eagerExecutor: Executor = { execute, literal: eagerLiteral };
