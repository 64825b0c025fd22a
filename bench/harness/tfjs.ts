/** tfjs-node as a peer. Its install script would fetch another libtensorflow, so its addon is built here. */
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Launch } from "./contestant.ts";
import { LIBRARY, NODE, OUT } from "./launch.ts";
import { install, NOT_BUILT, run } from "./peers.ts";

const FOLDER = join(OUT, "tfjs");
const PACKAGE = join(FOLDER, "node_modules/@tensorflow/tfjs-node");
const ADDON = join(PACKAGE, "lib/napi-v8/tfjs_binding.node");
const LIB = dirname(LIBRARY);

/** Starts a script that requires load_tfjs.cjs. */
export function tfjs(runtime: (file: string) => Launch, file: string): Launch {
  if (!existsSync(ADDON)) return NOT_BUILT;
  const launch = runtime(file);
  return "absent" in launch ? launch : { ...launch, env: { TFJS_NODE: PACKAGE, LD_LIBRARY_PATH: LIB } };
}

/** Needs npm, a C++ compiler, and the headers of Node and of libtensorflow. */
export function buildTfjs(): void {
  install(FOLDER, "@tensorflow/tfjs-node@4.22.0");

  const deps = join(PACKAGE, "deps");
  rmSync(deps, { recursive: true, force: true });
  mkdirSync(deps);
  symlinkSync(join(LIB, "../include"), join(deps, "include"));
  symlinkSync(LIB, join(deps, "lib"));

  mkdirSync(dirname(ADDON), { recursive: true });
  const sources = readdirSync(join(PACKAGE, "binding")).filter((file) => file.endsWith(".cc"));
  run(PACKAGE, [
    ...["c++", "-O2", "-std=c++17", "-shared", "-fPIC", "-w", "-DNODE_GYP_MODULE_NAME=tfjs_binding"],
    ...["-I.", "-Ideps/include", `-I${join(NODE, "../../include/node")}`],
    ...sources.map((file) => join("binding", file)),
    ...["-Ldeps/lib", "-ltensorflow", "-ltensorflow_framework", `-Wl,-rpath,${LIB}`],
    ...(process.platform === "darwin" ? ["-undefined", "dynamic_lookup"] : []),
    ...["-o", `${ADDON}.part`],
  ]);
  renameSync(`${ADDON}.part`, ADDON);
}
