/** Garbage collection on demand, in the runtimes that are built on V8. */
import process from "node:process";

let gc: (() => void) | undefined;
let checkpoint: (() => void) | undefined;

export function releaseWeakTargets(): void {
  // V8 lets go after a microtask checkpoint. This context has a queue of its own, so the program's
  // microtasks do not run.
  if (!checkpoint) {
    const vm = process.getBuiltinModule("node:vm");
    const context = vm.createContext({}, { microtaskMode: "afterEvaluate" });
    const script = new vm.Script("");
    checkpoint = () => script.runInContext(context);
  }
  checkpoint();
}

export function collect(): void {
  if (!gc) {
    process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
    gc = process.getBuiltinModule("node:vm").runInNewContext("gc") as () => void;
  }
  gc();
}
