/** The shim for Node, on koffi, where a pointer is a number. */
import process from "node:process";
import { cannot } from "../error.ts";
import { bindWithKoffi, koffi } from "./koffi.ts";
import type { Native } from "./native.ts";
import { nodeLane } from "./node_lane.ts";
import { supplyWhatNodeLacks } from "./node_polyfills.ts";
import { numberPointers, toNumber, toPointer } from "./number_pointers.ts";
import { collect, releaseWeakTargets } from "./v8.ts";

/** A clone is TypeScript, which only its own loader makes every version of Node run. */
function loaderFlags(): string[] {
  const here = import.meta.url;
  return here.endsWith(".ts") ? ["--import", new URL("../../scripts/register.js", here).href] : [];
}

export function nodeNative(): Native {
  if (!process.getBuiltinModule) {
    const reason = "it needs Node 20.16 or later (22.3 or later in that line), Bun or Deno";
    throw cannot("load tensorflow-ffi", reason, { code: "FAILED_PRECONDITION" });
  }
  supplyWhatNodeLacks();
  const childFlags = loaderFlags();

  return {
    runtime: `Node ${process.versions.node}`,
    command: ["node", ...childFlags].join(" "),
    childFlags,
    isStandalone: false,
    hasRequire: false,
    ...numberPointers,
    checkPermissions() {},
    isFile: (path) => process.getBuiltinModule("node:fs").statSync(path).isFile(),
    realPath: (path) => process.getBuiltinModule("node:fs").realpathSync.native(path),
    bind(path, name, signature) {
      const foreign = bindWithKoffi(path, name, signature);
      if (!foreign || signature.result !== "i64") return foreign;
      return (...args) => BigInt(foreign(...args) as number | bigint);
    },
    openLane: nodeLane,
    view: (pointer, length) => new Uint8Array(koffi().view(toNumber(pointer), length)),
    addressOf: (buffer) => toPointer(Number(koffi().address(buffer))),
    readCString: (pointer) => (pointer ? koffi().decode.string(toNumber(pointer)) : ""),
    releaseWeakTargets,
    collect,
  };
}
