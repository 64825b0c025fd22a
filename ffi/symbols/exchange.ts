/** Swapping two paths in one step, which the runtimes do not offer. */
import process from "node:process";
import { declare } from "../declare.ts";
import { cString } from "../memory.ts";
import { native } from "../runtime/native.ts";

/** Linux's `RENAME_EXCHANGE` and macOS's `RENAME_SWAP`. */
const SWAP = 2;
/** Linux's `AT_FDCWD`. */
const WORKING_DIRECTORY = -100;

const renames = declare(
  {
    renameat2: [["i32", "buffer", "i32", "buffer", "i32"], "i32"],
    renamex_np: [["buffer", "buffer", "i32"], "i32"],
  },
  (name, signature) =>
    native.bind(name === "renameat2" ? "libc.so.6" : "/usr/lib/libSystem.B.dylib", name, signature) ??
    (() => -1),
);

/** False, with nothing changed, where the system or the file system cannot. */
export function exchangePaths(first: string, second: string): boolean {
  const [a, b] = [cString(first), cString(second)];
  if (process.platform === "darwin") return renames.renamex_np(a, b, SWAP) === 0;
  return (
    process.platform === "linux" && renames.renameat2(WORKING_DIRECTORY, a, WORKING_DIRECTORY, b, SWAP) === 0
  );
}
