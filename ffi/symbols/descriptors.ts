/** The C library's file descriptors, which Deno's `node:fs` does not share. */
import process from "node:process";
import { declare } from "../declare.ts";
import { native } from "../runtime/native.ts";

export const descriptors = declare(
  {
    creat: [["buffer", "i32"], "i32"],
    dup: [["i32"], "i32"],
    dup2: [["i32", "i32"], "i32"],
    close: [["i32"], "i32"],
  },
  (name, signature) =>
    native.bind(process.platform === "darwin" ? "/usr/lib/libSystem.B.dylib" : "libc.so.6", name, signature)!,
);
