/**
 * The standard JavaScript that Node 20 and 22 lack. Nothing that exists is replaced, and each part loads when it is
 * first read: all of them at once would add a fifth to the time to a first result.
 */
import { requireOptional } from "./node_packages.ts";

/** `install` defines the property. */
function supply(owner: object, key: string, install: () => void): void {
  if (key in owner) return;
  Object.defineProperty(owner, key, {
    configurable: true,
    get() {
      Reflect.deleteProperty(owner, key);
      install();
      return Reflect.get(owner, key);
    },
    set: (value) => define(owner, key, value),
  });
}

function define(owner: object, key: string, value: unknown): void {
  Object.defineProperty(owner, key, { value, writable: true, configurable: true });
}

/** In `module`, a `*` stands for the key as core-js spells it. */
function supplyFromCoreJs(owner: object, module: string, keys: string): void {
  for (const key of keys.split(" ")) {
    const name = module.replace("*", key.replace(/\B[A-Z]/g, "-$&").toLowerCase());
    supply(owner, key, () => requireOptional(`core-js/modules/es.${name}.js`));
  }
}

/** core-js's leaves a view of native memory attached. A byte stream detaches any buffer that it is given. */
function transfer(this: ArrayBuffer, length = this.byteLength): ArrayBuffer {
  const [old, copy] = [new Uint8Array(this), new Uint8Array(length)];
  copy.set(old.subarray(0, length));
  if (old.length > 0) {
    const start = (stream: { enqueue(bytes: Uint8Array): void }) => stream.enqueue(old);
    new ReadableStream({ type: "bytes", start } as object);
  }
  return copy.buffer;
}

export function supplyWhatNodeLacks(): void {
  const iterators = Object.getPrototypeOf(Object.getPrototypeOf([].values()));
  const setMethods =
    "difference intersection isDisjointFrom isSubsetOf isSupersetOf symmetricDifference union";
  supply(globalThis, "Iterator", () => {
    for (const name of ["constructor", "from"]) requireOptional(`core-js/modules/es.iterator.${name}.js`);
  });
  supplyFromCoreJs(globalThis, "*.constructor", "SuppressedError DisposableStack AsyncDisposableStack");
  supplyFromCoreJs(
    iterators,
    "iterator.*",
    "drop every filter find flatMap forEach map reduce some take toArray",
  );
  supplyFromCoreJs(Set.prototype, "set.*.v2", setMethods);
  supplyFromCoreJs(Promise, "promise.*", "try withResolvers");
  supplyFromCoreJs(Object, "object.*", "groupBy");
  supplyFromCoreJs(Map, "map.*", "groupBy");
  supplyFromCoreJs(Array, "array.*", "fromAsync");
  supplyFromCoreJs(RegExp, "regexp.*", "escape");
  supplyFromCoreJs(Math, "math.*", "f16round");
  supplyFromCoreJs(DataView.prototype, "data-view.*", "getFloat16 setFloat16");
  supply(ArrayBuffer.prototype, "transfer", () => define(ArrayBuffer.prototype, "transfer", transfer));
  supply(globalThis, "Float16Array", () =>
    define(
      globalThis,
      "Float16Array",
      requireOptional<typeof globalThis>("@petamoriken/float16").Float16Array,
    ),
  );
}
