import { cString } from "../../ffi/memory.ts";
import { xla } from "../../ffi/symbols/xla.ts";
import { checkChoice, checkInteger, checkOptions } from "../base/options.ts";

/** XLA's flags, which hold for the whole process. */
export interface XlaSettings {
  /** Compiles clusters of ops in graphs and functions unasked. On a CPU it needs `cpuGlobalJit` too. */
  autoJit?: boolean;
  /** Lets `autoJit` apply to the CPU. */
  cpuGlobalJit?: boolean;
  /** The fewest ops that `autoJit` makes a cluster of. */
  minClusterSize?: number;
  /** Runs a cluster as plain ops until it has proved worth compiling. */
  lazyCompilation?: boolean;
  /** Lets TensorFlow fold constants before XLA sees them. */
  constantFolding?: boolean;
}

const SWITCHES = ["autoJit", "cpuGlobalJit", "lazyCompilation", "constantFolding"] as const;

/**
 * Sets XLA's flags for what is compiled from now on. Gives the previous settings, apart from
 * `minClusterSize`, which TensorFlow does not report.
 *
 * @example
 * ```ts
 * const previous = tf.configureXla({ autoJit: true, cpuGlobalJit: true });
 * tf.configureXla(previous);
 * ```
 */
export function configureXla(settings: XlaSettings = {}): Required<Omit<XlaSettings, "minClusterSize">> {
  const attempt = "configure XLA";
  checkOptions(attempt, settings, [...SWITCHES, "minClusterSize"]);
  for (const name of SWITCHES) {
    if (settings[name] !== undefined) checkChoice(attempt, name, settings[name], [true, false]);
  }
  const { autoJit, cpuGlobalJit, minClusterSize, lazyCompilation, constantFolding } = settings;
  if (minClusterSize !== undefined) checkInteger(attempt, "minClusterSize", minClusterSize, [0, 2 ** 31 - 1]);

  const previous = {
    autoJit: xla.TF_GetXlaAutoJitEnabled() !== 0,
    cpuGlobalJit: exchange((on) => xla.TF_SetTfXlaCpuGlobalJit(on), cpuGlobalJit),
    lazyCompilation: exchange((on) => xla.TF_SetXlaEnableLazyCompilation(on), lazyCompilation),
    constantFolding: xla.TF_GetXlaConstantFoldingDisabled() === 0,
  };
  if (autoJit !== undefined) xla.TF_SetXlaAutoJitMode(cString(autoJit ? "2" : "0"));
  if (minClusterSize !== undefined) xla.TF_SetXlaMinClusterSize(minClusterSize);
  if (constantFolding !== undefined) xla.TF_SetXlaConstantFoldingDisabled(Number(!constantFolding));
  return previous;
}

/** Such a flag can be read only by setting it. */
function exchange(set: (on: number) => number, value: boolean | undefined): boolean {
  const previous = set(Number(value ?? false));
  if (value === undefined) set(previous);
  return previous !== 0;
}
