/** Where this package's own files lie: in a clone, on JSR, built into dist/, or nowhere once a user bundles it. */
import process from "node:process";
import { native } from "./runtime/native.ts";

/** The source of each file that runs as a process. The build writes it as dist/NAME.js. */
const PROGRAMS = {
  cli: "src/cli/main.ts",
  server_process: "src/distribute/cluster/server_process.ts",
  trial_process: "ffi/install/trial_process.ts",
};

/** Whether this is the npm package's bundle, rather than the source. */
export const isBuilt: boolean = !import.meta.url.endsWith(".ts");

/** The URL of a file, given its path from the package's root. Both ffi/ and dist/ lie directly in that. */
export function packageFile(path: string): URL {
  // In a variable, or webpack and Vite would look for an asset to copy.
  const here = import.meta.url;
  return new URL(`../${path}`, here);
}

/** The path or URL to run. A single-file tool has none, and there `process.execPath` would run the tool again. */
export function programOf(name: keyof typeof PROGRAMS): string | undefined {
  if (native.isStandalone) return undefined;
  const url = packageFile(isBuilt ? `dist/${name}.js` : PROGRAMS[name]);
  if (url.protocol !== "file:") return url.href;
  const { existsSync } = process.getBuiltinModule("node:fs");
  // A user's bundle may lie in a dist/ too, beside a cli.js of its own.
  const isOurs = existsSync(url) && existsSync(packageFile(PROGRAMS.trial_process));
  return isOurs ? process.getBuiltinModule("node:url").fileURLToPath(url) : undefined;
}
