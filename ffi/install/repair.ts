/** What a build needs changed before every Linux and every runtime can open it. */
import * as fs from "node:fs";
import { join } from "node:path";
import { ElfFile, type Patch } from "./elf.ts";
import { uniqueText } from "./store.ts";

/**
 * Node has loaded the system's C++ library before ours, and the loader would settle for that one, however old,
 * because the name is the same. So a build that brings its own asks for it by a second name.
 */
const CXX_LIBRARY = "libstdc++.so.6";
const CXX_ALIAS = "libtfic++.so.6";

/**
 * Repairs the libraries in a build's `lib/`. Every step leaves them usable, so programs may be running on them,
 * and a second call changes nothing.
 */
export function repair(lib: string): void {
  const bringsCxx = fs.existsSync(join(lib, CXX_LIBRARY));
  if (bringsCxx && !fs.existsSync(join(lib, CXX_ALIAS))) fs.symlinkSync(CXX_LIBRARY, join(lib, CXX_ALIAS));
  for (const entry of fs.readdirSync(lib, { withFileTypes: true })) {
    if (!entry.isFile() || !/\.so(\.\d+)*$/.test(entry.name)) continue;
    const path = join(lib, entry.name);
    using elf = new ElfFile(path);
    const patches = [
      // TensorFlow asks for one by an oversight in its assembly code, and glibc refuses that since 2.41.
      ...elf.withoutExecutableStack(),
      ...(bringsCxx ? elf.withDependencyRenamed(CXX_LIBRARY, CXX_ALIAS) : []),
    ];
    if (patches.length > 0) replaceWithPatched(path, patches);
  }
}

/** Changes a copy, as conda's files are hard links into its package cache, which other environments share. */
function replaceWithPatched(path: string, patches: Patch[]): void {
  const copy = `${path}.draft-${uniqueText()}`;
  try {
    fs.copyFileSync(path, copy, fs.constants.COPYFILE_FICLONE);
    fs.chmodSync(copy, 0o755);
    const file = fs.openSync(copy, "r+");
    try {
      for (const { at, bytes } of patches) fs.writeSync(file, bytes, 0, bytes.length, at);
    } finally {
      fs.closeSync(file);
    }
    fs.renameSync(copy, path);
  } finally {
    fs.rmSync(copy, { force: true });
  }
}
