/**
 * Finds the program's TensorFlow.js. All its copies in a process, whether imported, required or bundled into a
 * library, share one engine and one registry of kernels through `globalThis`. So none is imported here.
 */
import type { KernelConfig, Tensor, TensorInfo } from "@tensorflow/tfjs-core";

/** The part of TensorFlow.js's `Engine` that is used here. */
export interface Engine {
  readonly state: { readonly tensorInfo: WeakMap<object, unknown> };
  registerBackend(name: string, factory: () => object, priority: number): boolean;
  setBackend(name: string): Promise<boolean>;
  findBackend(name: string): object | null;
  moveData(backend: object, dataId: object): void;
  makeTensorFromTensorInfo(info: TensorInfo, backend: object): Tensor;
}

/** TensorFlow.js prefers a `window`, such as a program with jsdom defines. */
const globals = ((globalThis as { window?: object }).window ?? globalThis) as {
  _tfengine?: Engine;
  _tfGlobals?: Map<string, unknown>;
};

export const currentEngine = (): Engine | undefined => globals._tfengine;

/** Calls back now, or as the first copy of TensorFlow.js loads, so that the order of imports does not matter. */
export function whenEngineExists(callback: (engine: Engine) => void): void {
  if (globals._tfengine) {
    callback(globals._tfengine);
    return;
  }
  Object.defineProperty(globals, "_tfengine", {
    configurable: true,
    get: () => undefined,
    set(value: Engine) {
      Object.defineProperty(globals, "_tfengine", { value, writable: true, enumerable: true });
      callback(value);
    },
  });
}

export function registerKernel(config: KernelConfig): void {
  const registry = globals._tfGlobals!.get("kernelRegistry") as Map<string, KernelConfig>;
  registry.set(`${config.backendName}_${config.kernelName}`, config);
}
