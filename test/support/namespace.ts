// TensorFlow's servers listen on every interface, so they are tested where loopback is the only one.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import process from "node:process";
import { commandFor, MOD_URL, scratch } from "./process.ts";

const WITH_LOOPBACK = [
  "sh",
  "-c",
  'PATH="$PATH:/usr/sbin:/sbin"; { ip link set lo up || ifconfig lo up; } 2>/dev/null && exec "$@"',
  "sh",
];

/** Root needs only a network namespace. Other users need a user namespace around it. */
const flags = ["-n", "-rn"].find(
  (flag) =>
    process.platform === "linux" && spawnSync("unshare", [flag, ...WITH_LOOPBACK, "true"]).status === 0,
);

export const hasNamespace = flags !== undefined;

/**
 * Like `runScript`, in a new network namespace with only loopback, where every port is free. Processes that
 * the script starts share it.
 */
export function runIsolated(source, { env, ...options } = {}) {
  if (!hasNamespace) throw new Error("There is no network namespace here: skip unless hasNamespace");
  using dir = scratch();
  writeFileSync(dir.file("script.ts"), `import * as tf from ${JSON.stringify(MOD_URL)};\n${source}`);
  // gRPC would send even loopback traffic to a proxy.
  const inherited = Object.entries(process.env).filter(([name]) => !/_proxy$|^TF_CONFIG$/i.test(name));
  return spawnSync("unshare", [flags, ...WITH_LOOPBACK, ...commandFor(dir.file("script.ts"))], {
    encoding: "utf8",
    timeout: 110_000,
    killSignal: "SIGKILL",
    maxBuffer: 1 << 28,
    env: { ...Object.fromEntries(inherited), NO_COLOR: "1", ...env },
    ...options,
  });
}
