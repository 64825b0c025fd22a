/** What is chosen once, before the library is first used. */
import { invalid, TensorFlowError } from "../../ffi/error.ts";
import { isOpen, openOptions } from "../../ffi/library.ts";
import { show } from "../../meta/show.ts";
import { WireWriter } from "../../meta/wire.ts";
import { checkChoice, checkInteger, checkOptions } from "../base/options.ts";
import { checkGpuSettings, type GpuSettings, gpuConfig } from "./gpu_settings.ts";

const LOG_LEVELS = ["info", "warning", "error", "quiet"] as const;

/** The least severity that TensorFlow logs: a name, or its number in `TF_CPP_MIN_LOG_LEVEL`. */
export type LogLevel = "info" | "warning" | "error" | "quiet" | 0 | 1 | 2 | 3;

/** The options of `configure`. */
export interface Settings extends GpuSettings {
  /** The library's file, its folder, or a prefix that has `lib/`. */
  library?: string;
  /** Threads that one op may use. 0, the default, is one for each core. */
  intraOpThreads?: number;
  /** Ops that may run side by side. 0, the default, is one for each core. */
  interOpThreads?: number;
  /** By default `TF_CPP_MIN_LOG_LEVEL`, or else "quiet". */
  logLevel?: LogLevel;
  /** How many CPU devices to present. 1 by default. */
  cpuDevices?: number;
}

const KEYS = [
  "library",
  "intraOpThreads",
  "interOpThreads",
  "logLevel",
  "cpuDevices",
  "visibleGpus",
  "gpuMemoryGrowth",
  "gpuMemoryLimitMb",
] as const;
const DEFAULTS = { intraOpThreads: 0, interOpThreads: 0, cpuDevices: 1, gpuMemoryGrowth: true };
const MOST_THREADS = 4096;
const MOST_DEVICES = 256;

let current: Settings = {};
let fixed = false;

/**
 * Chooses the library, its threads, its GPUs and its logging. Call it before anything else.
 *
 * @example
 * ```ts
 * tf.configure({ intraOpThreads: 1, logLevel: "warning" });
 * ```
 */
export function configure(options: Settings): void {
  const attempt = "configure TensorFlow";
  checkOptions(attempt, options, KEYS);
  checkGpuSettings(attempt, options);
  const changed = KEYS.filter((key) => options[key] !== undefined && !isSame(options[key], current[key]));
  const next: Settings = { ...current, ...Object.fromEntries(changed.map((key) => [key, options[key]])) };
  const { library, intraOpThreads, interOpThreads, cpuDevices, logLevel } = { ...DEFAULTS, ...next };
  if (library !== undefined && (typeof library !== "string" || library === "")) {
    throw invalid(`Cannot ${attempt}: library must be a path, not ${show(library)}`);
  }
  checkInteger(attempt, "intraOpThreads", intraOpThreads, [0, MOST_THREADS]);
  checkInteger(attempt, "interOpThreads", interOpThreads, [0, MOST_THREADS]);
  checkInteger(attempt, "cpuDevices", cpuDevices, [1, MOST_DEVICES]);
  if (logLevel !== undefined) checkChoice(attempt, "logLevel", logLevel, [...LOG_LEVELS, 0, 1, 2, 3]);

  const late = changed.find((key) =>
    key === "library" || key === "logLevel"
      ? isOpen()
      : fixed && !isSame(options[key], { ...DEFAULTS, ...current }[key]),
  );
  if (late) {
    throw new TensorFlowError(
      "FAILED_PRECONDITION",
      `Cannot set ${late}: TensorFlow is already in use. Call tf.configure before any other function`,
    );
  }
  current = structuredClone(next);
  openOptions.library = library;
  openOptions.minLogLevel = typeof logLevel === "string" ? LOG_LEVELS.indexOf(logLevel) : logLevel;
}

const isSame = (a: unknown, b: unknown) =>
  a === b || (Array.isArray(a) && Array.isArray(b) && `${a}` === `${b}`);

/** The settings in force, for a child process or a worker to repeat. */
export function currentSettings(): Readonly<Settings> {
  return current;
}

/**
 * The settings as a serialized ConfigProto, after which they cannot change. Append another ConfigProto
 * to override its fields.
 */
export function baseConfig(): Uint8Array {
  fixed = true;
  const { intraOpThreads, interOpThreads, cpuDevices, gpuMemoryGrowth } = { ...DEFAULTS, ...current };
  // By number, as this is on the way to a first result.
  const deviceCount = new WireWriter().bytes(1, "CPU").int(2, cpuDevices);
  const growGpuMemory = new WireWriter().int(4, Number(gpuMemoryGrowth));
  const config = new WireWriter()
    .bytes(1, deviceCount)
    .int(2, intraOpThreads)
    .int(5, interOpThreads)
    .bytes(6, growGpuMemory)
    .finish();
  return Uint8Array.of(...config, ...gpuConfig(current));
}
