// A small file that works as libtensorflow, for archives and caches: the loader finds the C API in what it needs.
import { spawnSync } from "node:child_process";
import { readFileSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import process from "node:process";
import { libraryPath } from "../../ffi/library.ts";
import { scratch } from "./process.ts";

/** The bytes of a shared library that only depends on the one in use. `flags` are the linker's. */
export function standInLibrary(flags = [], source = "") {
  using dir = scratch();
  const real = realpathSync(libraryPath());
  const keep = process.platform === "linux" ? ["--no-as-needed", "-z,noexecstack"] : ["-reexport_library"];
  const linker = ["-rpath", dirname(real), ...keep, real, ...flags].join(",");
  const args = ["-shared", "-fPIC", "-x", "c++", "-", "-o", dir.file("library"), `-Wl,${linker}`];
  const { status, stderr } = spawnSync(process.env.CXX || "c++", args, { input: source, encoding: "utf8" });
  if (status !== 0) throw new Error(stderr);
  return readFileSync(dir.file("library"));
}
