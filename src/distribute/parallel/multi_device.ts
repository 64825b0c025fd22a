import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkOptions } from "../../base/options.ts";
import { deviceName, devices, withDevice } from "../../context/devices.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkTimeout, reduceIn } from "./group.ts";

const ATTEMPT = "create a MultiDevice";

/** The options of a {@link MultiDevice}. */
export interface MultiDeviceOptions {
  /** Such as `["GPU:0", "GPU:1"]`. By default all the GPUs or, if there is none, all the CPU devices. */
  devices?: readonly string[];
  /** The seconds that one device waits for the others. 60 by default. */
  timeout?: number;
}

/**
 * A strategy for `tf.fit` that splits each batch over the devices of this process. It opens no port.
 *
 * @example
 * ```ts
 * tf.configure({ cpuDevices: 2 });
 * const strategy = new tf.MultiDevice({ devices: ["CPU:0", "CPU:1"] });
 * strategy.size; // 2
 * ```
 */
export class MultiDevice {
  /** Their full names. */
  readonly devices: readonly string[];
  /** How many devices there are. */
  readonly size: number;
  /** In seconds. */
  readonly timeout: number;

  constructor(options: MultiDeviceOptions = {}) {
    checkOptions(ATTEMPT, options, ["devices", "timeout"]);
    this.timeout = checkTimeout(ATTEMPT, options.timeout);
    this.devices = Object.freeze(chooseDevices(options.devices));
    this.size = this.devices.length;
  }
}

function chooseDevices(wanted: unknown): string[] {
  const refuse = (problem: string) => invalid(`Cannot ${ATTEMPT}: ${problem}`);
  const all = devices();
  // This process's own devices are listed before those of a cluster.
  const task = all[0]!.name.replace(/device:.*/, "");
  const local = all.filter(({ name }) => name.startsWith(task));
  if (wanted === undefined) {
    const best = local.some(({ type }) => type === "GPU") ? "GPU" : "CPU";
    return local.filter(({ type }) => type === best).map(({ name }) => name);
  }
  if (!Array.isArray(wanted) || wanted.length === 0)
    throw refuse(`devices must be an array such as ["CPU:0", "CPU:1"], not ${show(wanted)}`);
  const chosen = Array.from(wanted, (given) => {
    const found = local.find(({ name }) => name === deviceName(given, task));
    if (found) return found;
    const names = local.map(({ name }) => name.replace(/.*device:/, "")).join(", ");
    throw refuse(
      `${show(given)} is not among ${names}. For more CPU devices, use tf.configure({ cpuDevices })`,
    );
  });
  if (new Set(chosen).size < chosen.length) throw refuse(`${show(wanted)} names a device twice`);
  if (chosen.some(({ type }) => type !== chosen[0]!.type))
    throw refuse(`the devices must be of one type, and they are ${show(wanted)}`);
  return chosen.map(({ name }) => name);
}

/** Far from the small keys that users of the raw ops choose. */
const FIRST_GROUP_KEY = 0x7466_0001;
/** TensorFlow ties a key to its devices for good. */
const groupKeys = new Map<string, number>();

/** In a trace, runs each part on a device of its own, and sums what they give. */
export function sumOverDevices(strategy: MultiDevice, parts: readonly (() => Tensor[])[]): Tensor[] {
  const used = strategy.devices.slice(0, parts.length);
  const name = used.join();
  if (!groupKeys.has(name)) groupKeys.set(name, FIRST_GROUP_KEY + groupKeys.size);
  const group = { key: groupKeys.get(name)!, size: used.length, timeout: strategy.timeout };
  return used.map((device, i) => withDevice(device, () => reduceIn(group, parts[i]!())))[0]!;
}
