import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import { cannot, TensorFlowError } from "../error.ts";
import { openOptions } from "../library.ts";
import { libraryIn, locateLibrary } from "../locate.ts";
import { buildName, cacheFolder, isInCache } from "./cache.ts";
import { lock } from "./lock.ts";
import { DEFAULT_VERSION, faultOf, INSTALL, type InstallOptions, wantsArchive } from "./options.ts";
import { repair } from "./repair.ts";
import { type BuildSource, sourcesFor } from "./sources.ts";
import { publish, reserve, select, sweep } from "./store.ts";
import { faultOfLibrary } from "./trial.ts";

/** A build in the cache. */
export interface Installed {
  readonly version: string;
  /** The library file. */
  readonly path: string;
  /** False if it was there already. */
  readonly fresh: boolean;
}

/**
 * Puts libtensorflow in the user's cache, unless it is there and works, and makes it the build in use.
 * Whenever this fails or is killed, the search goes on finding what it found before.
 */
export async function install(options: InstallOptions = {}): Promise<Installed> {
  const fault = faultOf(options);
  if (fault) throw cannot(INSTALL, fault);
  const code = "FAILED_PRECONDITION";
  const cache = cacheFolder();
  if (!cache)
    throw cannot(INSTALL, "there is no home folder. Set TFI_CACHE_DIR to an absolute path", { code });
  try {
    return await new Installer(cache, options).run();
  } catch (cause) {
    if (!isSystemError(cause)) throw cause;
    const reason = `${cause.message}. Set TFI_CACHE_DIR to a folder that you can write to`;
    throw cannot(`${INSTALL} in ${cache}`, reason, { code, cause });
  }
}

/** The library that the search finds, which is installed first if there is none. */
export async function installIfMissing(options: InstallOptions = {}): Promise<string> {
  try {
    const path = locateLibrary(openOptions.library);
    if (isInCache(path)) repairIfWritable(path);
    return path;
  } catch (error) {
    // Installing cannot mend a wrong choice, which comes before the cache.
    const isChosen = openOptions.library !== undefined || process.env.LIBTENSORFLOW_PATH;
    if (isChosen || (error as TensorFlowError).code !== "NOT_FOUND") throw error;
  }
  return (await install(options)).path;
}

const isSystemError = (error: unknown): error is Error => Boolean((error as NodeJS.ErrnoException).syscall);

/** A cache may be read-only, as in a container image, and its build may work there as it is. */
function repairIfWritable(library: string): void {
  try {
    repair(dirname(library));
  } catch (error) {
    if (!isSystemError(error)) throw error;
  }
}

class Installer {
  readonly #cache: string;
  readonly #options: InstallOptions;
  readonly #say: (message: string) => void;
  /** The real paths of cached libraries that failed their trial. */
  readonly #faulty = new Set<string>();

  constructor(cache: string, options: InstallOptions) {
    this.#cache = cache;
    this.#options = options;
    this.#say = options.onMessage ?? (() => {});
  }

  async run(): Promise<Installed> {
    // Before choosing a source: a build that conda installed stays usable when conda is off PATH.
    const wanted = this.#options.version ?? (wantsArchive(this.#options) ? undefined : DEFAULT_VERSION);
    const cached = wanted && (await this.#reuse(wanted));
    if (cached) return cached;

    const failures: TensorFlowError[] = [];
    const note = (error: unknown) => {
      if (!(error instanceof TensorFlowError)) throw error;
      failures.push(error);
    };
    try {
      for (const source of sourcesFor(this.#options)) {
        if (failures.length > 0) this.#say(`${failures[0]!.message}\nTrying TensorFlow's archive instead`);
        const installed = await this.#installFrom(source).catch(note);
        if (installed) return installed;
      }
    } catch (error) {
      note(error);
    }
    const last = failures.at(-1)!;
    if (failures.length === 1) throw last;
    throw new TensorFlowError(last.code, failures.map(({ message }) => message).join("\n"), { cause: last });
  }

  async #installFrom(source: BuildSource): Promise<Installed> {
    const { version } = source;
    const present = await this.#reuse(version);
    if (present) return present;

    mkdirSync(this.#cache, { recursive: true });
    using _ = await lock(this.#cache, this.#say);
    const installedMeanwhile = await this.#reuse(version);
    if (installedMeanwhile) return installedMeanwhile;

    this.#say(`Installing libtensorflow ${version} from ${source.description}`);
    await this.#build(source);
    select(this.#cache, this.#nameOf(version));
    return { version, path: this.#libraryOf(version)!, fresh: true };
  }

  /** Selects a build that is in the cache, if it works. */
  async #reuse(version: string): Promise<Installed | undefined> {
    const path = this.#libraryOf(version);
    if (!path || this.#faulty.has(realpathSync(path))) return undefined;
    repairIfWritable(path);
    const fault = await faultOfLibrary(path);
    if (fault) {
      this.#faulty.add(realpathSync(path));
      this.#say(`The cached libtensorflow ${version} is faulty: ${fault}`);
      return undefined;
    }
    select(this.#cache, this.#nameOf(version));
    return { version, path, fresh: false };
  }

  async #build(source: BuildSource): Promise<void> {
    const refusal = (what: string) =>
      cannot(INSTALL, `what came from ${source.description} ${what}`, { code: "DATA_LOSS" });
    const folder = reserve(this.#cache);
    sweep(this.#cache);
    try {
      await source.fill(folder);
      const library = libraryIn(join(folder, "lib"));
      if (!library) throw refusal("has no library in lib/");
      repair(dirname(library));
      const fault = await faultOfLibrary(library);
      if (fault) throw refusal(`does not work on this machine: ${fault}`);
      publish(this.#cache, { name: this.#nameOf(source.version), folder });
    } catch (error) {
      rmSync(folder, { recursive: true, force: true });
      throw error;
    }
  }

  #nameOf(version: string): string {
    return buildName(version, this.#options.gpu ?? false);
  }

  #libraryOf(version: string): string | undefined {
    return libraryIn(join(this.#cache, this.#nameOf(version), "lib"));
  }
}
