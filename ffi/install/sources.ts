/** Where a build may come from. */
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { cannot } from "../error.ts";
import { supportedPlatform } from "../platform.ts";
import { createPrefix, findCondaClient } from "./conda.ts";
import { download, shown } from "./download.ts";
import { extract } from "./extract.ts";
import { DEFAULT_VERSION, INSTALL, type InstallOptions, wantsArchive } from "./options.ts";
import { findRelease, minorOf } from "./release.ts";

/** Somewhere that a build comes from. */
export interface BuildSource {
  readonly version: string;
  readonly description: string;
  /** Creates the folder, with the library in its `lib/`. */
  fill(folder: string): Promise<void>;
}

/** The sources to try, best first. Asking for the next one throws if there is none. */
export function* sourcesFor(options: InstallOptions): Generator<BuildSource> {
  const obstacle = obstacleTo(options, { os: supportedPlatform().os, musl: runsOnMusl() });
  if (obstacle) throw cannot(INSTALL, obstacle, { code: "NOT_FOUND" });
  const client = wantsArchive(options) ? undefined : findCondaClient();
  if (client) yield condaSource(client, options);
  yield archiveSource(options);
}

/** Why no download could help on a system, and what would. */
export function obstacleTo(
  { gpu }: InstallOptions,
  system: { os: string; musl: boolean },
): string | undefined {
  if (gpu && system.os === "darwin") return "macOS has no GPU build. Leave out --gpu";
  if (!system.musl) return undefined;
  return (
    "this system has musl, as Alpine does, and every build of TensorFlow needs glibc. " +
    "Use a system or an image that has it, such as Debian or Ubuntu"
  );
}

function runsOnMusl(): boolean {
  try {
    return readFileSync("/proc/self/maps", "utf8").includes("/ld-musl-");
  } catch {
    return false;
  }
}

function condaSource(client: string, { version = DEFAULT_VERSION, gpu }: InstallOptions): BuildSource {
  const specs = [`libtensorflow=${version}=${gpu ? "cuda" : "cpu"}*`];
  // The builds of 2.19.1 against protobuf 6.33 fail to find keys in its maps, and so refuse sound models.
  if (minorOf(version) <= 19) specs.push("libprotobuf<6.33");
  // XLA compiles its GPU kernels with ptxas and libdevice.
  if (gpu) specs.push("cuda-nvcc-tools");
  return {
    version,
    description: `conda-forge, with ${basename(client)}`,
    fill: (prefix) => createPrefix(client, { prefix, specs }),
  };
}

function archiveSource(options: InstallOptions): BuildSource {
  const { version, url, sha256 } = findRelease(supportedPlatform(), options);
  return {
    version,
    description: shown(url),
    async fill(folder) {
      const archive = join(folder, "download.tar.gz");
      mkdirSync(folder);
      await download(url, archive, { sha256: options.sha256 ?? sha256, onProgress: options.onProgress });
      await extract(archive, folder);
      rmSync(archive);
    },
  };
}
