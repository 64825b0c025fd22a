/** Ending the process while other threads are inside TensorFlow. */
import process from "node:process";
import { declare } from "./declare.ts";
import { cString } from "./memory.ts";
import { native } from "./runtime/native.ts";

const glibc = declare(
  { dlsym: [["pointer", "buffer"], "pointer"], on_exit: [["pointer", "pointer"], "i32"] },
  (name, signature) => native.bind(name === "dlsym" ? "libdl.so.2" : "libc.so.6", name, signature)!,
);

/**
 * C's `exit` would destroy TensorFlow's static objects under its running kernels. The handler that is
 * registered last runs first, and this one is `_exit` itself, which is passed the exit status.
 */
function skipDestructorsAtExit(): void {
  if (process.platform === "linux") glibc.on_exit(glibc.dlsym(native.NULL, cString("_exit")), native.NULL);
}

/** Makes every way of exiting safe while `isBusy`. */
export function guardExit(isBusy: () => boolean): void {
  const guard = () => {
    if (isBusy()) skipDestructorsAtExit();
  };
  // Deno emits no "exit" for an uncaught error, nor for its own exit function.
  process.on("exit", guard).on("uncaughtExceptionMonitor", guard);
  (globalThis as unknown as EventTarget).addEventListener("unload", guard);
}
