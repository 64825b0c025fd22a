/** What the library in use is, and what it was built with. */
import { takeBuffer } from "../../ffi/buffer.ts";
import { hasSymbol } from "../../ffi/library.ts";
import { cString } from "../../ffi/memory.ts";
import { native } from "../../ffi/runtime/native.ts";
import { checked } from "../../ffi/status.ts";
import { core } from "../../ffi/symbols/core.ts";
import { decode, type Messages } from "../../meta/protos/mod.ts";
import { opNames } from "../../meta/registry.ts";

/** The version of libtensorflow, such as "2.19.1". */
export function version(): string {
  return native.readCString(core.TF_Version());
}

/** Facts about a build of libtensorflow. */
export interface BuildInfo {
  /** How many public ops it has. */
  readonly ops: number;
  /** Whether it has GPU kernels. `devices` says whether it found a GPU. */
  readonly gpu: boolean;
  readonly xla: boolean;
  readonly oneDnn: boolean;
  readonly grpcServer: boolean;
}

function kernelsOf(op: string): Messages["KernelList"]["kernel"] {
  const list = checked("list kernels", (status) => core.TF_GetRegisteredKernelsForOp(cString(op), status));
  return decode("KernelList", takeBuffer(list)).kernel;
}

/** The C API reports none of this, so it is read off the kernels and symbols that the build has. */
export function buildInfo(): BuildInfo {
  return {
    ops: opNames().length,
    gpu: kernelsOf("MatMul").some((kernel) => kernel.device_type === "GPU"),
    xla: kernelsOf("XlaLaunch").length > 0,
    oneDnn: kernelsOf("_MklMatMul").length > 0,
    grpcServer: hasSymbol("TF_NewServer"),
  };
}
