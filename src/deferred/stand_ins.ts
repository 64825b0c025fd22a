/**
 * Stand-ins for exports whose code is not loaded yet. Reading all of the source takes about as long as opening
 * libtensorflow, and most programs use a small part of it.
 */
import process from "node:process";
import { native } from "../../ffi/native.ts";

type Exports = Record<string, unknown>;
type Callable = (...args: unknown[]) => unknown;

declare const require: (path: string) => { routes: Record<string, () => Exports> };

// Deno reads, at start-up, every module that a literal `import` or `require` names. So the two bundlers are
// told of the features in ways that only they follow.

/** Bun's bundler joins these strings, and takes all that the file requires. */
const bundled = (): Record<string, () => Exports> => require("./bundled/" + "routes.js").routes;

/** Never called: `deno compile` takes every file that the template could name, and all that those import. */
export const compiled = (name: string): Promise<unknown> => import(`./bundled/${name}.js`);

const features: Feature[] = [];

/** A module that is loaded, synchronously, when one of its exports is first used. */
export class Feature {
  readonly #path: string;
  #imported: Exports | undefined;
  #exports: Exports | undefined;

  constructor(path: string) {
    this.#path = path;
    features.push(this);
  }

  /**
   * Whether the source is on disk, or in Bun's bundle. Otherwise, as from JSR, it can only be awaited. On any
   * other runtime, asking `native` is what makes the import fail, with advice.
   */
  static get canDefer(): boolean {
    return !native.isStandalone && (native.hasRequire || import.meta.url.startsWith("file:"));
  }

  static async loadAll(): Promise<void> {
    for (const feature of features) feature.#imported = await import(feature.#path);
  }

  #get(name: string): unknown {
    this.#exports ??= this.#load();
    return this.#exports[name];
  }

  #load(): Exports {
    // Before Deno refuses to read the source, or the user's file, and names only one of the flags.
    native.checkPermissions();
    if (this.#imported) return this.#imported;
    if (native.hasRequire) return bundled()[this.#path]!();
    return process.getBuiltinModule("node:module").createRequire(import.meta.url)(this.#path) as Exports;
  }

  function(name: string): Callable {
    let real: Callable | undefined;
    const standIn: Callable = (...args) => {
      real ??= this.#get(name) as Callable;
      return real(...args);
    };
    return Object.defineProperty(standIn, "name", { value: name });
  }

  /** It serves for `new`, `instanceof`, `extends` and static members. */
  class(name: string): unknown {
    const real = () => this.#get(name) as new (...args: unknown[]) => object;
    // Unlike a class, a plain function lets a Proxy report another prototype.
    // biome-ignore lint/complexity/useArrowFunction: an arrow function cannot be constructed.
    const shell = Object.defineProperty(function () {}, "name", { value: name });
    const standIn: unknown = new Proxy(shell, {
      get: (_, key) => Reflect.get(real(), key),
      has: (_, key) => key in real(),
      apply: (_, self, args) => Reflect.apply(real(), self, args),
      construct: (_, args, target) => Reflect.construct(real(), args, target === standIn ? real() : target),
    });
    return standIn;
  }

  /** A namespace, such as `tf.nn`. */
  object(name: string, keys: readonly string[]): Exports {
    const member = (key: string) => [key, { get: () => (this.#get(name) as Exports)[key], enumerable: true }];
    return Object.freeze(Object.defineProperties({}, Object.fromEntries(keys.map(member))));
  }
}
