/** Which GPUs TensorFlow uses, and how much of their memory. */
import { cannot } from "../../ffi/error.ts";
import { encode } from "../../meta/protos/mod.ts";
import { show } from "../../meta/show.ts";
import { checkChoice, checkInteger } from "../base/options.ts";

/** The options of `configure` that concern GPUs. */
export interface GpuSettings {
  /** The machine's GPUs to use, by index: the first becomes "GPU:0". All by default, and `[]` for none. */
  visibleGpus?: readonly number[];
  /** Take a GPU's memory as it is needed, which is the default, rather than nearly all of it at once. */
  gpuMemoryGrowth?: boolean;
  /** The most memory to take on each of `visibleGpus`, in MiB. Without those, only the first GPU is used. */
  gpuMemoryLimitMb?: number;
}

export function checkGpuSettings(attempt: string, settings: GpuSettings): void {
  const { visibleGpus = [], gpuMemoryGrowth = true, gpuMemoryLimitMb = 1 } = settings;
  if (!Array.isArray(visibleGpus) || new Set(visibleGpus).size < visibleGpus.length) {
    throw cannot(attempt, `visibleGpus must be an array of distinct indices, not ${show(visibleGpus)}`);
  }
  for (const index of visibleGpus) checkInteger(attempt, "each of visibleGpus", index, [0, 1023]);
  checkChoice(attempt, "gpuMemoryGrowth", gpuMemoryGrowth, [true, false]);
  checkInteger(attempt, "gpuMemoryLimitMb", gpuMemoryLimitMb, [1, 2 ** 24]);
}

/** The choice of GPUs and their limit, as a serialized ConfigProto. The defaults load no protobuf library. */
export function gpuConfig({ visibleGpus, gpuMemoryLimitMb }: GpuSettings): Uint8Array {
  if (visibleGpus === undefined && gpuMemoryLimitMb === undefined) return new Uint8Array();
  if (visibleGpus?.length === 0) return encode("ConfigProto", { device_count: { GPU: 0 } });
  const limits = (visibleGpus ?? [0]).map(() => ({ memory_limit_mb: [gpuMemoryLimitMb!] }));
  return encode("ConfigProto", {
    gpu_options: {
      visible_device_list: visibleGpus?.join(",") ?? "",
      ...(gpuMemoryLimitMb !== undefined && { experimental: { virtual_devices: limits } }),
    },
  });
}
