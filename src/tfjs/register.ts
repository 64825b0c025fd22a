/** Gives an engine the backend and its kernels. */
import type { KernelFunc, TensorInfo } from "@tensorflow/tfjs-core";
import { eagerly } from "../ops/state.ts";
import { gathering } from "../tensor/scope.ts";
import { retain, type Tensor } from "../tensor/tensor.ts";
import { Backend } from "./backend.ts";
import { type Engine, registerKernel } from "./engine.ts";
import type { Inputs, Kernel } from "./kernels/kernel.ts";
import { KERNELS } from "./kernels/mod.ts";
import { VIEWS, type View } from "./kernels/views.ts";
import { narrowed } from "./values.ts";

export const BACKEND_NAME = "tensorflow";
/** Above those of cpu, wasm and webgl. */
const PRIORITY = 3;

export function register(engine: Engine): void {
  // TensorFlow.js warns if the name is taken. Those kernels must stay with their own backend.
  if (!engine.registerBackend(BACKEND_NAME, () => new Backend(engine), PRIORITY)) return;
  for (const [kernelName, kernel] of Object.entries(KERNELS))
    registerKernel({ kernelName, backendName: BACKEND_NAME, kernelFunc: running(kernel) });
  for (const [kernelName, view] of Object.entries(VIEWS))
    registerKernel({ kernelName, backendName: BACKEND_NAME, kernelFunc: viewing(view) });
  // It has taken effect by the time it returns, as the factory is synchronous.
  void engine.setBackend(BACKEND_NAME);
}

/** Runs ops out of sight of this package's tapes, traces and `tidy`, and then frees all that they made. */
export function isolated<T>(callback: () => T): T {
  const made: Tensor[] = [];
  try {
    return eagerly(() => gathering(made, callback));
  } finally {
    for (const tensor of made) tensor.dispose();
  }
}

function running(kernel: Kernel): KernelFunc {
  return ({ inputs, attrs = {}, backend: given }) => {
    const backend = given as Backend;
    const store = (tensor: Tensor) => backend.store(retain(narrowed(tensor)));
    return isolated(() => {
      const result = kernel(tensorsOf(inputs, backend), attrs as never);
      return Array.isArray(result) ? result.map(store) : store(result as Tensor);
    });
  };
}

function tensorsOf(inputs: object, backend: Backend): Inputs {
  if (Array.isArray(inputs)) return inputs.map((input) => backend.tensorOf(input)) as Inputs;
  const tensors: Record<string, unknown> = {};
  for (const name in inputs) {
    const input = (inputs as Record<string, TensorInfo | undefined>)[name];
    if (input) tensors[name] = Array.isArray(input) ? tensorsOf(input, backend) : backend.tensorOf(input);
  }
  return tensors as unknown as Inputs;
}

function viewing(view: View): KernelFunc {
  return ({ inputs, attrs, backend }) => {
    const { dataId, dtype, shape } = (inputs.x ?? inputs.input)!;
    const result = { dataId, dtype, shape: view(shape, attrs as never) };
    (backend as Backend).incRef(dataId);
    return result;
  };
}
