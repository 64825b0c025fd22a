/** `tfi install`, for a program whose users do not have `tfi`. */
import { cannot } from "../../ffi/error.ts";
import type { InstallOptions } from "../../ffi/install/options.ts";
import { show } from "../../meta/show.ts";
import { checkOptions } from "../base/options.ts";

export type { InstallOptions };

const TYPES = {
  version: "string",
  gpu: "boolean",
  archive: "boolean",
  sha256: "string",
  onMessage: "function",
  onProgress: "function",
};

/**
 * Installs libtensorflow in the user's cache, as `tfi install` does, and gives its path. Unless an option names
 * a build, any library that is already there will do, so a tool can call this each time that it starts.
 *
 * @example
 * ```ts
 * await tf.installLibrary({ onMessage: console.error });
 * ```
 */
export async function installLibrary(options: InstallOptions = {}): Promise<string> {
  const attempt = "install libtensorflow";
  checkOptions(attempt, options, Object.keys(TYPES));
  for (const [name, type] of Object.entries(TYPES)) {
    const value = options[name as keyof InstallOptions];
    if (value !== undefined && typeof value !== type)
      throw cannot(attempt, `${name} must be a ${type}, not ${show(value)}`);
  }
  const { install, installIfMissing } = await import("../../ffi/install/install.ts");
  const { version, gpu, archive, sha256 } = options;
  const namesBuild = gpu || archive || version !== undefined || sha256 !== undefined;
  return namesBuild ? (await install(options)).path : installIfMissing(options);
}
