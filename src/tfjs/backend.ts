/** Where TensorFlow.js keeps its tensors' data: the `KernelBackend` that its engine talks to. */
import type { BackendTimingInfo, BackendValues, DataType, TensorInfo } from "@tensorflow/tfjs-core";
import { cannot } from "../../ffi/error.ts";
import { version } from "../context/build_info.ts";
import { devices } from "../context/devices.ts";
import { raw } from "../ops/raw.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Engine } from "./engine.ts";
import { download, upload } from "./values.ts";

type DataId = TensorInfo["dataId"];

/** The data of one or more tensors, which may differ in shape. */
interface Stored {
  readonly shape: readonly number[];
  readonly dtype: DataType;
  references: number;
  /** JS values stay as they are until a kernel reads them. */
  values: BackendValues | undefined;
  tensor: Tensor | undefined;
}

export const sameShape = (a: readonly number[], b: readonly number[]): boolean =>
  a === b || (a.length === b.length && a.every((size, axis) => size === b[axis]));

export class Backend {
  readonly #engine: Engine;
  /** Weak, so that data which the program drops without disposing is reclaimed too. */
  #stored = new WeakMap<DataId, Stored>();
  #count = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Libraries look for this and `binding` on tfjs-node's backend, to tell it from the others. */
  get isUsingGpuDevice(): boolean {
    return devices().some(({ type }) => type === "GPU");
  }

  get binding(): { TF_Version: string; isUsingGpuDevice(): boolean } {
    return { TF_Version: version(), isUsingGpuDevice: () => this.isUsingGpuDevice };
  }

  /** The value of a TensorFlow.js tensor. It is borrowed, or else the innermost `tidy` owns it. */
  tensorOf({ dataId, shape }: TensorInfo): Tensor {
    const stored = this.#find(dataId);
    if (!stored.tensor) {
      stored.tensor = upload(stored.values!, stored.shape, stored.dtype);
      stored.values = undefined;
    }
    return sameShape(stored.shape, shape) ? stored.tensor : raw.Reshape(stored.tensor, shape);
  }

  /** Takes ownership of a tensor that has one of TensorFlow.js's dtypes. */
  store(tensor: Tensor): TensorInfo {
    const { shape } = tensor;
    const dtype = tensor.dtype as DataType;
    const dataId = {};
    this.#add(dataId, { shape, dtype, references: 1, values: undefined, tensor });
    return { dataId, shape: [...shape], dtype };
  }

  #add(dataId: DataId, stored: Stored): void {
    this.#stored.set(dataId, stored);
    this.#count++;
  }

  #find(dataId: DataId): Stored {
    const stored = this.#stored.get(dataId);
    if (stored) return stored;
    if (!this.#engine.state.tensorInfo.has(dataId))
      throw cannot("use this Tensor", "it is disposed", { code: "FAILED_PRECONDITION" });
    this.#engine.moveData(this, dataId);
    return this.#stored.get(dataId)!;
  }

  write(values: BackendValues, shape: number[], dtype: DataType): DataId {
    const dataId = {};
    this.move(dataId, values, shape, dtype, 1);
    return dataId;
  }

  move(dataId: DataId, values: BackendValues, shape: number[], dtype: DataType, references: number): void {
    this.#add(dataId, { shape: [...shape], dtype, references, values, tensor: undefined });
  }

  readSync(dataId: DataId): BackendValues {
    const { values, tensor } = this.#find(dataId);
    return values ?? download(tensor!);
  }

  async read(dataId: DataId): Promise<BackendValues> {
    return this.readSync(dataId);
  }

  readToGPU(): never {
    throw cannot("run dataToGPU", "only the webgl and webgpu backends have it", { code: "UNIMPLEMENTED" });
  }

  createTensorFromGPUData(): never {
    throw cannot("create a tensor from GPU data", "only the webgl and webgpu backends can", {
      code: "UNIMPLEMENTED",
    });
  }

  incRef(dataId: DataId): void {
    this.#find(dataId).references++;
  }

  refCount(dataId: DataId): number {
    return this.#stored.get(dataId)?.references ?? 0;
  }

  /** Gives up a reference, or all of them, and says whether the data is gone. */
  disposeData(dataId: DataId, force = false): boolean {
    const stored = this.#stored.get(dataId);
    if (!stored) return true;
    if (--stored.references > 0 && !force) return false;
    stored.tensor?.dispose();
    this.#stored.delete(dataId);
    this.#count--;
    return true;
  }

  numDataIds(): number {
    return this.#count;
  }

  memory(): { unreliable: boolean } {
    return { unreliable: false };
  }

  timerAvailable(): boolean {
    return true;
  }

  async time(action: () => void): Promise<BackendTimingInfo> {
    const start = performance.now();
    action();
    return { kernelMs: performance.now() - start };
  }

  floatPrecision(): 32 {
    return 32;
  }

  epsilon(): number {
    return 1e-7;
  }

  dispose(): void {
    this.#stored = new WeakMap();
    this.#count = 0;
  }
}
