/**
 * Notices when a user's code reads a size that is unknown while tracing, and so gets -1 for it. Whatever chose
 * to leave a size unknown, as `fit` and loops do, listens here so that the -1 never reaches a result.
 */

type Listener = () => void;

/** The outermost comes first. One stops the read by throwing. */
let listeners: readonly Listener[] = [];

function withListeners<T>(active: readonly Listener[], callback: () => T): T {
  const outer = listeners;
  listeners = active;
  try {
    return callback();
  } finally {
    listeners = outer;
  }
}

/** Runs `callback`, and calls `listener` each time that it reads an unknown size. */
export function onUnknownSize<T>(listener: Listener, callback: () => T): T {
  let isRunning = true;
  try {
    return withListeners([...listeners, () => isRunning && listener()], callback);
  } finally {
    isRunning = false;
  }
}

export function noteUnknownSize(): void {
  for (const listener of listeners) listener();
}

/** Calls code that knows what -1 means, such as the library's. Callbacks among its arguments are still heard. */
export function allowingUnknownSizes<Args extends unknown[], T>(f: (...args: Args) => T, ...args: Args): T {
  const outer = listeners;
  if (outer.length === 0) return f(...args);
  const heard: ProxyHandler<(...args: unknown[]) => unknown> = {
    apply: (callback, self, given) => withListeners(outer, () => callback.apply(self, given)),
  };
  const passed = args.map((arg) => (typeof arg === "function" ? new Proxy(arg, heard) : arg));
  return withListeners([], () => f(...(passed as Args)));
}

/** A shape to hand to the user. Reading its length, a known size or a ragged axis goes unheard. */
export function publicShape(shape: readonly number[], raggedRank = 0): readonly number[] {
  const active = listeners;
  if (active.length === 0 || !shape.includes(-1)) return shape;
  const get = () => {
    withListeners(active, noteUnknownSize);
    return -1;
  };
  const watched = [...shape];
  for (const [axis, size] of shape.entries())
    if (size === -1 && (axis === 0 || axis > raggedRank)) Object.defineProperty(watched, axis, { get });
  return watched;
}
