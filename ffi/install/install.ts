import { mkdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { TensorFlowError } from "../error.ts";
import { libraryIn } from "../locate.ts";
import { supportedPlatform } from "../platform.ts";
import { buildName, cacheFolder } from "./cache.ts";
import { createPrefix, findCondaClient } from "./conda.ts";
import { download, type ProgressListener, shown } from "./download.ts";
import { extract } from "./extract.ts";
import { lock } from "./lock.ts";
import { findRelease, minorOf } from "./release.ts";
import { publish, reserve, select, sweep } from "./store.ts";

/** The version that a conda client installs unless another is asked for. */
export const DEFAULT_VERSION = "2.19.1";
const OLDEST_MINOR = 15;

/** Which build to install, and whom to tell how it goes. */
export interface InstallOptions {
  /** A full version, such as "2.18.0". */
  version?: string;
  /** The CUDA build. */
  gpu?: boolean;
  /** Download TensorFlow's archive even if there is a conda client. */
  archive?: boolean;
  /** The archive's checksum, in hexadecimal. Implies `archive`. */
  sha256?: string;
  onMessage?: (message: string) => void;
  onProgress?: ProgressListener;
}

/** A build in the cache. */
export interface Installed {
  readonly version: string;
  /** The library file. */
  readonly path: string;
  /** False if it was there already. */
  readonly fresh: boolean;
}

/** Somewhere that a build comes from. */
interface Source {
  readonly version: string;
  readonly description: string;
  /** Creates the folder, with the library in its `lib/`. */
  fill(folder: string): Promise<void>;
}

/**
 * Puts libtensorflow in the user's cache, unless it is there, and makes it the build in use.
 * Whenever this fails or is killed, the search goes on finding what it found before.
 */
export async function install(options: InstallOptions = {}): Promise<Installed> {
  const fault = faultOf(options);
  if (fault) throw new TensorFlowError("INVALID_ARGUMENT", `Cannot install libtensorflow: ${fault}`);
  const cache = cacheFolder();
  if (!cache) {
    throw new TensorFlowError(
      "FAILED_PRECONDITION",
      "Cannot install libtensorflow: there is no home folder. Set TFI_CACHE_DIR to an absolute path",
    );
  }
  try {
    return await installInto(cache, options);
  } catch (cause) {
    if (!(cause as NodeJS.ErrnoException).syscall) throw cause;
    throw new TensorFlowError(
      "FAILED_PRECONDITION",
      `Cannot install libtensorflow in ${cache}: ${(cause as Error).message}. ` +
        "Set TFI_CACHE_DIR to a folder that you can write to",
      { cause },
    );
  }
}

/** What is wrong with the options, if anything. */
export function faultOf({ version, sha256 }: InstallOptions): string | undefined {
  if (version !== undefined && !(/^2\.\d+\.\d+$/.test(version) && minorOf(version) >= OLDEST_MINOR)) {
    return `the version is ${JSON.stringify(version)}. Give a full one from 2.${OLDEST_MINOR}.0 on, such as ${DEFAULT_VERSION}`;
  }
  if (sha256 !== undefined && !/^[\da-f]{64}$/i.test(sha256)) return "a sha256 must be 64 hexadecimal digits";
  return undefined;
}

async function installInto(cache: string, options: InstallOptions): Promise<Installed> {
  const { gpu = false, onMessage = () => {} } = options;
  const wantsArchive = options.archive || options.sha256 !== undefined;
  const selectIfPresent = (version: string, fresh = false): Installed | undefined => {
    const path = libraryIn(join(cache, buildName(version, gpu), "lib"));
    if (path) select(cache, buildName(version, gpu));
    return path ? { version, path, fresh } : undefined;
  };

  // Before choosing a source: a build that conda installed stays usable when conda is off PATH.
  const wanted = options.version ?? (wantsArchive ? undefined : DEFAULT_VERSION);
  const cached = wanted && selectIfPresent(wanted);
  if (cached) return cached;

  if (gpu && supportedPlatform().os === "darwin") {
    throw new TensorFlowError(
      "NOT_FOUND",
      "Cannot install libtensorflow: macOS has no GPU build. Leave out --gpu",
    );
  }
  const client = wantsArchive ? undefined : findCondaClient();
  const source = client ? condaSource(client, options) : archiveSource(options);
  const present = selectIfPresent(source.version);
  if (present) return present;

  mkdirSync(cache, { recursive: true });
  using _ = await lock(cache, onMessage);
  const installedMeanwhile = selectIfPresent(source.version);
  if (installedMeanwhile) return installedMeanwhile;

  onMessage(`Installing libtensorflow ${source.version} from ${source.description}`);
  await build(cache, { name: buildName(source.version, gpu), source });
  return selectIfPresent(source.version, true)!;
}

async function build(cache: string, { name, source }: { name: string; source: Source }): Promise<void> {
  const folder = reserve(cache);
  sweep(cache);
  try {
    await source.fill(folder);
    if (!libraryIn(join(folder, "lib"))) {
      throw new TensorFlowError(
        "DATA_LOSS",
        `Cannot install libtensorflow: what came from ${source.description} has no library in lib/`,
      );
    }
    publish(cache, { name, folder });
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
}

function condaSource(client: string, { version = DEFAULT_VERSION, gpu }: InstallOptions): Source {
  const spec = `libtensorflow=${version}=${gpu ? "cuda" : "cpu"}*`;
  return {
    version,
    description: `conda-forge, with ${basename(client)}`,
    fill: (prefix) => createPrefix(client, { prefix, spec }),
  };
}

function archiveSource(options: InstallOptions): Source {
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
