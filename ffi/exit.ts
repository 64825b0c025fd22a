/** Ending the process while other threads are inside TensorFlow. */
import process from "node:process";
import { cString } from "./memory.ts";
import { native } from "./runtime/native.ts";
import { libc } from "./symbols/libc.ts";

/** The handler that was registered last, and so ends the process, has a status of its own. Only on macOS. */
let hasFixedStatus = false;

/**
 * C's `exit` would destroy TensorFlow's static objects under its running kernels. The handler that is
 * registered last runs first, and this one is `_exit` itself. glibc passes it the exit status, but macOS only
 * what it was registered with, so there the status must be known.
 */
function skipDestructorsAtExit(status?: number): void {
  if (process.platform === "linux") {
    libc.on_exit(libc.dlsym(native.NULL, cString("_exit")), native.NULL);
  } else if (status !== undefined) {
    const RTLD_LAZY = 1;
    const exit = libc.dlsym(libc.dlopen(null, RTLD_LAZY), cString("_exit"));
    libc.__cxa_atexit(exit, native.offset(native.NULL, status & 255), native.NULL);
    hasFixedStatus = true;
  }
}

/** To `node:worker_threads`, each of Deno's web workers is a main thread. */
function isWorker(): boolean {
  return "WorkerGlobalScope" in globalThis || !process.getBuiltinModule("node:worker_threads").isMainThread;
}

/**
 * A worker hears nothing when it is terminated or the process ends, and its calls may outlive it. So it registers
 * the handler beforehand, and again and again: a kernel's first run registers the destructors of its own statics.
 */
function stayLastHandler(delayMs = 2): void {
  skipDestructorsAtExit();
  const again = () => stayLastHandler(Math.min(1.1 * delayMs, 1000));
  process.getBuiltinModule("node:timers").setTimeout(again, delayMs).unref();
}

/** Makes every way of exiting safe while `isBusy`. */
export function guardExit(isBusy: () => boolean): void {
  if (isWorker()) {
    if (process.platform === "linux") stayLastHandler();
    return;
  }
  const guard = (status: number) => {
    if (isBusy() || hasFixedStatus) skipDestructorsAtExit(status);
  };
  // Deno emits no "exit" for an uncaught error, nor for its own exit function.
  process.on("exit", guard).on("uncaughtExceptionMonitor", () => guard(1));
  (globalThis as Partial<EventTarget>).addEventListener?.("unload", () =>
    guard(Number(process.exitCode ?? 0)),
  );
}
