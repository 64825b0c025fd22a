import { invalid } from "../../ffi/error.ts";
import { cString } from "../../ffi/memory.ts";
import { status } from "../../ffi/status.ts";
import { eager } from "../../ffi/symbols/eager.ts";
import type { DType } from "../../meta/dtypes.ts";
import { refuseStray } from "../base/options.ts";
import { checkAwaited } from "../context/async_execution.ts";
import { context } from "../context/context.ts";
import { deviceName, withDevice } from "../context/devices.ts";
import { EagerValue } from "../tensor/eager_value.ts";
import type { Operand } from "../tensor/operand.ts";
import { backingOf, Tensor } from "../tensor/tensor.ts";
import { raw } from "./raw.ts";

/**
 * A tensor's value on another device, whatever the placement policy. Gradients flow back through it.
 *
 * @example
 * ```ts
 * tf.copyToDevice(tf.tensor([1, 2]), "CPU:0").device;
 * ```
 */
export function copyToDevice<D extends DType>(x: Operand<D>, device: string, ...extra: []): Tensor<D> {
  refuseStray("run tf.copyToDevice", [x, device], extra);
  const name = deviceName(device);
  if (name === "") throw invalid('Cannot copy a tensor: name a device, such as "CPU:0"');
  using source = x instanceof Tensor ? undefined : raw.Identity(x);
  const tensor = source ?? (x as unknown as Tensor);
  const value = backingOf(tensor);
  using copy = value instanceof EagerValue ? copyValue(value, tensor.dtype, name) : undefined;
  return withDevice(name, () => raw.Identity(copy ?? tensor)) as Tensor<D>;
}

/** The copy keeps the value's id, so that a tape takes it for the same tensor. */
function copyValue(value: EagerValue, dtype: DType, device: string): Tensor {
  const pointer = eager.TFE_TensorHandleCopyToDevice(value.pointer, context(), cString(device), status());
  checkAwaited(`copy a tensor to ${device}`);
  using moved = EagerValue.ready(pointer, dtype);
  const copy = new EagerValue(moved.allocation, value.id);
  copy.contents = value.contents;
  return new Tensor(dtype, copy);
}
