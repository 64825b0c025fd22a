// The layout of the user's cache, which the installer writes and the search reads:
//
//   <cache>/linux-x64/current       a link to the build that was last asked for
//   <cache>/linux-x64/2.19.1-cpu    a link into store/, made only once that folder is complete
//   <cache>/linux-x64/store/...     the files
import { isAbsolute, join } from "node:path";
import process from "node:process";
import { supportedPlatform } from "../platform.ts";

/** The name of the link to the build in use. */
export const CURRENT = "current";

/** The folder named by a variable. A relative one would depend on the current directory, so it is ignored. */
export function folderFromEnv(name: string): string | undefined {
  const value = process.env[name];
  return value && isAbsolute(value) ? value : undefined;
}

/** The user's home folder, if there is one. */
export function homeFolder(): string | undefined {
  const fromEnv = folderFromEnv("HOME");
  if (fromEnv) return fromEnv;
  try {
    const home = process.getBuiltinModule("node:os").homedir();
    return home && isAbsolute(home) ? home : undefined;
  } catch {
    return undefined; // A container's user may have no entry in the password file.
  }
}

/** The folder that holds this platform's builds, if the user has a cache at all. */
export function cacheFolder(): string | undefined {
  const { os, arch } = supportedPlatform();
  const root = folderFromEnv("TFI_CACHE_DIR") ?? defaultRoot(os);
  return root && join(root, `${os}-${arch}`);
}

/** Whether `tfi install` put a library there, and so may repair it. */
export function isInCache(path: string): boolean {
  const cache = cacheFolder();
  return cache !== undefined && path.startsWith(`${cache}/`);
}

function defaultRoot(os: string): string | undefined {
  const xdg = folderFromEnv("XDG_CACHE_HOME");
  if (xdg) return join(xdg, "tensorflow-ffi");
  const home = homeFolder();
  return home && join(home, os === "darwin" ? "Library/Caches" : ".cache", "tensorflow-ffi");
}

/** The name of a build's link. */
export function buildName(version: string, gpu: boolean): string {
  return `${version}-${gpu ? "gpu" : "cpu"}`;
}

/** Whether a name in the cache is that of a build. */
export function isBuildName(name: string): boolean {
  return /^\d+\.\d+\.\d+-[cg]pu$/.test(name);
}
