/** Passes tensors between the two APIs. */
import type { Tensor as TfjsTensor } from "@tensorflow/tfjs-core";
import { cannot } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { refuseStray } from "../base/options.ts";
import { asTensor } from "../tensor/convert.ts";
import { Operand } from "../tensor/operand.ts";
import { adopt } from "../tensor/scope.ts";
import { eagerValueOf, retain, type Tensor } from "../tensor/tensor.ts";
import { Backend } from "./backend.ts";
import { currentEngine } from "./engine.ts";
import { BACKEND_NAME, isolated } from "./register.ts";
import { narrowed } from "./values.ts";

function findBackend(attempt: string): Backend {
  const engine = currentEngine();
  const backend = engine?.findBackend(BACKEND_NAME);
  if (backend instanceof Backend) return backend;
  const reason = engine
    ? `the backend "${BACKEND_NAME}" is missing, or is another package's. Do not load the real tfjs-node too`
    : "TensorFlow.js is not loaded. Import @tensorflow/tfjs or @tensorflow/tfjs-core first";
  throw cannot(attempt, reason, { code: "FAILED_PRECONDITION" });
}

/**
 * A TensorFlow.js tensor that shares the memory of a Tensor, or of a Variable's present value. Each is disposed
 * by its own API. A dtype that TensorFlow.js lacks is cast to int32, float32 or complex64.
 *
 * @example
 * ```ts
 * import "@tensorflow/tfjs";
 * import { toTfjs } from "tensorflow-ffi/tfjs";
 *
 * toTfjs(tf.tensor([1, 2])).arraySync(); // [1, 2]
 * ```
 */
export function toTfjs(x: Operand): TfjsTensor;
export function toTfjs(...args: unknown[]): TfjsTensor {
  const attempt = "run toTfjs";
  const x = onlyArgument(attempt, args);
  if (!(x instanceof Operand)) throw cannot(attempt, `expected a Tensor or a Variable, not ${show(x)}`);
  const backend = findBackend(attempt);
  const info = isolated(() => {
    const tensor = asTensor(x, attempt);
    eagerValueOf(tensor, "give to TensorFlow.js");
    return backend.store(retain(narrowed(tensor)));
  });
  return currentEngine()!.makeTensorFromTensorInfo(info, backend);
}

/**
 * A Tensor that shares the memory of a TensorFlow.js tensor. Each is disposed by its own API.
 *
 * @example
 * ```ts
 * import * as tfjs from "@tensorflow/tfjs";
 * import { fromTfjs } from "tensorflow-ffi/tfjs";
 *
 * fromTfjs(tfjs.tensor([1, 2])).toArray(); // [1, 2]
 * ```
 */
export function fromTfjs(x: TfjsTensor): Tensor;
export function fromTfjs(...args: unknown[]): Tensor {
  const attempt = "run fromTfjs";
  const x = onlyArgument(attempt, args);
  if (!isTfjsTensor(x)) throw cannot(attempt, `expected a TensorFlow.js tensor, not ${show(x)}`);
  if (x.isDisposed) throw cannot(attempt, "the tensor is disposed", { code: "FAILED_PRECONDITION" });
  const backend = findBackend(attempt);
  return adopt(isolated(() => retain(backend.tensorOf(x))));
}

export const isTfjsTensor = (value: unknown): value is TfjsTensor =>
  typeof value === "object" && value !== null && "dataId" in value;

function onlyArgument(attempt: string, args: unknown[]): unknown {
  refuseStray(attempt, args.slice(0, 1), args.slice(1));
  return args[0];
}
