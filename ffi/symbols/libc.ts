/** The few functions of the C library that the runtimes do not offer. */
import process from "node:process";
import { declare } from "../declare.ts";
import { native } from "../runtime/native.ts";

/** Before glibc 2.34, the `dl` functions are in a library of their own. */
function homeOf(name: string): string {
  if (process.platform === "darwin") return "/usr/lib/libSystem.B.dylib";
  return name.startsWith("dl") ? "libdl.so.2" : "libc.so.6";
}

export const libc = declare(
  {
    dlopen: [["buffer", "i32"], "pointer"],
    dlerror: [[], "pointer"],
    dlsym: [["pointer", "buffer"], "pointer"],
    malloc: [["size"], "pointer"],
    free: [["pointer"], "void"],
    malloc_trim: [["size"], "i32"],
    on_exit: [["pointer", "pointer"], "i32"],
    __cxa_atexit: [["pointer", "pointer", "pointer"], "i32"],
    setenv: [["buffer", "buffer", "i32"], "i32"],
  },
  (name, signature) => native.bind(homeOf(name), name, signature)!,
);

/** `memcpy`, with JS memory on one side. */
export const copy = declare(
  {
    toNative: [["pointer", "buffer", "size"], "void"],
    fromNative: [["buffer", "pointer", "size"], "void"],
  },
  (_, signature) => native.bind(homeOf("memcpy"), "memcpy", signature)!,
);
