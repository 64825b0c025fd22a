/** onnxruntime-node as a peer. Its package has the CPU build: the install script only fetches CUDA's. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Launch } from "./contestant.ts";
import { node, OUT } from "./launch.ts";
import { install, NOT_BUILT } from "./peers.ts";

const FOLDER = join(OUT, "onnxruntime");
const PACKAGE = join(FOLDER, "node_modules/onnxruntime-node");

/** Starts a script under Node, which finds the package at ONNXRUNTIME_NODE. */
export function onnxruntime(file: string, ...args: string[]): Launch {
  const launch = existsSync(PACKAGE) ? node(file, ...args) : NOT_BUILT;
  return "absent" in launch ? launch : { ...launch, env: { ONNXRUNTIME_NODE: PACKAGE } };
}

export function installOnnxruntime(): void {
  install(FOLDER, "onnxruntime-node@1.31.1");
}
