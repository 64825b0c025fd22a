/** Devices, and where ops are placed. */

import { invalid } from "../../ffi/error.ts";
import { native, type Pointer } from "../../ffi/runtime/native.ts";
import { checked, status } from "../../ffi/status.ts";
import { core } from "../../ffi/symbols/core.ts";
import { eager } from "../../ffi/symbols/eager.ts";
import { show } from "../../meta/show.ts";
import { callSync, checkChoice, checkOptions, refuseStray } from "../base/options.ts";
import { clearCaches, context, contextEpoch } from "./context.ts";

/** A device that ops can run on. */
export interface Device {
  /** Such as "/job:localhost/replica:0/task:0/device:CPU:0". */
  readonly name: string;
  /** Such as "CPU" or "GPU". */
  readonly type: string;
  /** The memory that TensorFlow reports for it, in bytes. For a CPU this is nominal. */
  readonly memory: number;
}

/** Reads a `TF_DeviceList`, and deletes it. */
export function takeDeviceList(list: Pointer): Device[] {
  const found = Array.from({ length: core.TF_DeviceListCount(list) }, (_, i) => ({
    name: native.readCString(core.TF_DeviceListName(list, i, status())),
    type: native.readCString(core.TF_DeviceListType(list, i, status())),
    memory: core.TF_DeviceListMemoryBytes(list, i, status()),
  }));
  core.TF_DeleteDeviceList(list);
  return found;
}

/** The devices that eager ops can run on. */
export function devices(): Device[] {
  const from = context();
  return takeDeviceList(checked("list the devices", (status) => eager.TFE_ContextListDevices(from, status)));
}

/** The parts of a device's name, in the order in which TensorFlow writes them. */
const PARTS = ["job", "replica", "task", "device"] as const;

function parse(name: unknown): Map<string, string> {
  const refuse = (): never => {
    throw invalid(
      `Cannot use the device ${show(name)}: a name looks like "CPU:0" or "/job:worker/task:1/device:GPU:0"`,
    );
  };
  const parts = new Map<string, string>();
  for (const part of (typeof name === "string" ? name : refuse()).split("/").filter(Boolean)) {
    const task = /^(job):([A-Za-z]\w*)$/.exec(part) ?? /^(replica|task):(\d{1,9})$/.exec(part);
    const device = /^(?:device:)?(?!(?:job|replica|task|device)\b)([A-Za-z]\w*)(?::(\d{1,9}|\*))?$/.exec(
      part,
    );
    if (task) parts.set(task[1]!, task[2]!);
    else if (device) parts.set("device", `${device[1]!.toUpperCase()}:${device[2] ?? 0}`);
    else refuse();
  }
  return parts;
}

/** A device's name in TensorFlow's form. What it leaves out is taken from `outer`. */
export function deviceName(name: string, outer = ""): string {
  const parts = new Map([...parse(outer), ...parse(name)]);
  return PARTS.map((key) => (parts.has(key) ? `/${key}:${parts.get(key)}` : "")).join("");
}

let scoped = "";

/** The device that `withDevice` has asked for, or "". */
export function currentDevice(): string {
  return scoped;
}

let completed: { epoch: number; names: Map<string, string> } | undefined;

/**
 * `currentDevice`, for an eager op. TensorFlow finds another task's device only by its whole name, so a
 * scope that names a job or a task stands for the first device that fits it.
 */
export function eagerDevice(): string {
  if (scoped === "" || scoped.startsWith("/device:")) return scoped;
  if (completed?.epoch !== contextEpoch()) completed = { epoch: contextEpoch(), names: new Map() };
  if (!completed.names.has(scoped)) completed.names.set(scoped, complete(scoped));
  return completed.names.get(scoped)!;
}

function complete(name: string): string {
  const wanted = [...parse(name)];
  const fitting = devices().find((device) => {
    const parts = parse(device.name);
    return wanted.every(([key, value]) => parts.get(key) === value);
  });
  // Within this process, TensorFlow chooses well: a GPU where the op has a kernel for one.
  return fitting && !fitting.name.startsWith("/job:localhost/") ? fitting.name : name;
}

/**
 * Places the ops of `callback` on a device. A nested scope fills in what it leaves out from the one
 * around it, and "" lifts them all.
 *
 * @example
 * ```ts
 * tf.withDevice("CPU:0", () => tf.ops.AddV2(1, 2)).device;
 * ```
 */
export function withDevice<T>(name: string, callback: () => T, ...extra: []): T {
  refuseStray("run tf.withDevice", [name, callback], extra);
  const outer = scoped;
  scoped = name === "" ? "" : deviceName(name, outer);
  try {
    return callSync("withDevice", callback);
  } finally {
    scoped = outer;
  }
}

/** In the order of `TFE_ContextDevicePlacementPolicy`. */
const POLICIES = ["explicit", "warn", "silent", "silentForInt32"] as const;

/** What happens when an op's input is on another device: an error, or a copy with or without a warning. */
export type PlacementPolicy = "explicit" | "warn" | "silent" | "silentForInt32";

let soft = false;

/** Whether an op that cannot run where it is placed may run elsewhere. */
export function isSoftPlacement(): boolean {
  return soft;
}

/**
 * Says whether inputs are copied between devices, which by default they silently are. With `soft`, an op
 * that cannot run where `withDevice` asks runs elsewhere.
 */
export function setPlacementPolicy(
  policy: PlacementPolicy,
  options: { soft?: boolean } = {},
  ...extra: []
): void {
  refuseStray("run tf.setPlacementPolicy", [policy, options], extra);
  const attempt = "set the placement policy";
  checkChoice(attempt, "it", policy, POLICIES);
  checkOptions(attempt, options, ["soft"]);
  checkChoice(attempt, "soft", options.soft ?? false, [true, false]);
  eager.TFE_ContextSetThreadLocalDevicePlacementPolicy(context(), POLICIES.indexOf(policy));
  checked(attempt, (status) =>
    eager.TFE_ContextSetSoftDevicePlacement(context(), options.soft ? 1 : 0, status),
  );
  soft = options.soft ?? false;
  clearCaches();
}
