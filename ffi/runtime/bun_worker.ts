/** Bun's FFI has no off-thread call, so a lane is a Worker that makes the call itself. */
import type { CType, ForeignSymbol, Lane } from "./native.ts";

/** The part of Bun's `Worker` in use. */
interface BunWorker {
  onmessage: (event: { data: unknown }) => void;
  onerror: (event: { message: string }) => void;
  postMessage(message: unknown): void;
  ref(): void;
  unref(): void;
}

/**
 * Text, not a file, so that it survives `bun build --compile`. It posts once when it is up, and once
 * after each call. A call names its function by number, and brings the declaration the first time.
 */
const SOURCE = `
const { dlopen } = process.getBuiltinModule("bun:ffi");
const libraries = [];
const functions = [];
self.onmessage = ({ data: [id, args, symbol] }) => {
  if (symbol) {
    libraries[id] = dlopen(symbol.library, { [symbol.name]: symbol.signature });
    functions[id] = libraries[id].symbols[symbol.name];
  }
  postMessage(functions[id](...args) ?? 0);
};
postMessage(0);
`;

let sourceUrl: string | undefined;

/** `types` gives `bun:ffi`'s name for each C type. */
export function workerLane(types: Readonly<Record<CType, unknown>>): Lane {
  sourceUrl ??= URL.createObjectURL(new Blob([SOURCE], { type: "text/javascript" }));
  const worker = new Worker(sourceUrl) as unknown as BunWorker;
  const ids = new Map<ForeignSymbol, number>();
  let reply = Promise.withResolvers<unknown>();
  worker.onmessage = ({ data }) => {
    worker.unref();
    reply.resolve(data);
  };
  worker.onerror = ({ message }) => {
    worker.unref();
    reply.reject(new Error(message));
  };

  function introduce(symbol: ForeignSymbol): object {
    ids.set(symbol, ids.size);
    const { library, name, parameters, result } = symbol;
    return {
      library,
      name,
      signature: { args: parameters.map((type) => types[type]), returns: types[result] },
    };
  }

  return {
    ready: reply.promise as Promise<void>,
    call(symbol, args) {
      const declaration = ids.has(symbol) ? undefined : introduce(symbol);
      reply = Promise.withResolvers();
      worker.ref();
      worker.postMessage([ids.get(symbol), args, declaration]);
      return reply.promise;
    },
    unref: () => worker.unref(),
  };
}
