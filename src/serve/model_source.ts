/** The version of a model that is served now. */
import { parse } from "node:path";
import type { LoadModelOptions } from "../model/formats/registry.ts";
import { loadModel } from "../model/load.ts";
import { Model } from "../model/model.ts";
import { absolutePath } from "../model/model_file.ts";
import type { BatchedOptions } from "./batched.ts";
import { Servable } from "./servable.ts";
import { type Version, VersionWatcher, versionsIn } from "./versions.ts";

interface SourceOptions {
  readonly batching: BatchedOptions;
  readonly loading: LoadModelOptions | undefined;
  readonly warmUp: boolean;
  readonly pollInterval: number;
}

export class ModelSource implements Disposable {
  current: Servable;
  /** Settles when the first version has been warmed up. */
  readonly ready: Promise<void>;
  /** That of its folder or file, if it has one. */
  readonly name: string | undefined;
  readonly #options: SourceOptions;
  readonly #watcher: VersionWatcher | undefined;

  constructor(given: Model | string | URL, options: SourceOptions) {
    this.#options = options;
    if (given instanceof Model)
      this.current = new Servable(given, 1n, { ...options.batching, ownsModel: false });
    else {
      const path = absolutePath(given);
      const versions = versionsIn(path);
      const { name, base, ext } = parse(path);
      this.name = /^\.[a-z]/i.test(ext) ? name : base;
      this.current = this.#newestThatLoads(versions.length > 0 ? versions : [{ number: 1n, path }]);
      if (versions.length > 0 && options.pollInterval > 0) this.#watcher = this.#watch(path);
    }
    this.ready = this.#warm(this.current).then(() => {});
  }

  /** The versions that did not load, each with its error. */
  get failures(): ReadonlyMap<bigint, unknown> {
    return this.#watcher?.failures ?? new Map();
  }

  [Symbol.dispose](): void {
    this.#watcher?.[Symbol.dispose]();
    this.current.release();
  }

  #load({ number, path }: Version): Servable {
    const { batching, loading } = this.#options;
    return new Servable(loadModel(path, loading), number, { ...batching, ownsModel: true });
  }

  #newestThatLoads(versions: readonly Version[]): Servable {
    const errors: unknown[] = [];
    for (const version of versions) {
      try {
        return this.#load(version);
      } catch (error) {
        errors.push(error);
      }
    }
    throw errors[0];
  }

  async #warm(servable: Servable): Promise<Servable> {
    using _ = servable.hold();
    if (this.#options.warmUp) await servable.warmUp();
    return servable;
  }

  #watch(folder: string): VersionWatcher {
    return new VersionWatcher(folder, {
      served: this.current.version,
      everyMs: this.#options.pollInterval,
      load: (version) => this.#warm(this.#load(version)),
      serve: (next) => {
        this.current.release();
        this.current = next;
      },
    });
  }
}
