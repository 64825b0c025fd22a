import { describe, expect, test } from "bun:test";
import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import { locateLibrary } from "../../ffi/locate.ts";
import { supportedPlatform } from "../../ffi/platform.ts";
import { ROOT, runFile, scratch } from "../support/process.ts";

const isMac = process.platform === "darwin";
const LIBRARY = isMac ? "libtensorflow.2.dylib" : "libtensorflow.so.2";
const PYTHON_LIBRARY = isMac ? "libtensorflow_cc.2.dylib" : "libtensorflow_cc.so.2";
const LOADER_PATH = isMac ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH";
const BUILDS = `cache/${process.platform}-${process.arch}`;

/** The search opens nothing, so an empty file stands for a library. */
function touch(path) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, "");
  return path;
}

/** What a process that stands in `dir` and has only these settings finds, or its error. */
function locate(dir, settings = {}) {
  writeFileSync(
    dir.file("locate.ts"),
    `import { locateLibrary } from ${JSON.stringify(join(ROOT, "ffi/locate.ts"))};
     try { console.log(locateLibrary()); } catch (error) { console.log(error.code, error.message); }`,
  );
  const unset = [
    "LIBTENSORFLOW_PATH",
    "CONDA_PREFIX",
    "VIRTUAL_ENV",
    "PYTHONPATH",
    "HOMEBREW_PREFIX",
    "PATH",
  ];
  const env = {
    ...Object.fromEntries([...unset, LOADER_PATH, "XDG_CACHE_HOME"].map((name) => [name, ""])),
    HOME: dir.file("home"),
    TFI_CACHE_DIR: dir.file("cache"),
    ...settings,
  };
  return runFile(dir.file("locate.ts"), [], { env, cwd: dir.path }).stdout.trim();
}

const systemHasOne = (() => {
  using dir = scratch();
  return locate(dir).startsWith("/");
})();

describe("a chosen library", () => {
  test("may be the file, its folder or its prefix", () => {
    using dir = scratch();
    const library = touch(dir.file("my prefix/lib", LIBRARY));
    for (const choice of [library, dirname(library), dir.file("my prefix")]) {
      expect(locateLibrary(choice)).toBe(library);
    }
  });

  test("is made absolute", () => {
    using dir = scratch();
    const library = touch(dir.file("tf/lib", LIBRARY));
    expect(locate(dir, { LIBTENSORFLOW_PATH: "tf" })).toBe(realpathSync(library));
  });

  test("that is wrong ends the search", () => {
    using dir = scratch();
    touch(dir.file(BUILDS, "2.19.1-cpu/lib", LIBRARY));
    expect(locate(dir, { LIBTENSORFLOW_PATH: dir.file("absent") })).toMatch(
      /^NOT_FOUND .*LIBTENSORFLOW_PATH is ".*absent", which does not exist/,
    );
    expect(() => locateLibrary(dir.path)).toThrow(`has no ${LIBRARY}`);
    for (const choice of ["", 7, "a\0b"]) expect(() => locateLibrary(choice)).toThrow("must be a path");
  });
});

describe("the search", () => {
  test("prefers the variable, then the cache, conda, the system and Python", () => {
    using dir = scratch();
    const env = {
      VIRTUAL_ENV: dir.file("venv"),
      CONDA_PREFIX: dir.file("conda"),
      HOMEBREW_PREFIX: dir.file("brew"),
    };
    touch(dir.file("venv/lib/python3.12/site-packages/tensorflow", PYTHON_LIBRARY));
    for (const prefix of ["brew", "conda", `${BUILDS}/2.18.0-cpu`]) {
      const library = touch(dir.file(prefix, "lib", LIBRARY));
      expect(locate(dir, env)).toBe(library);
    }
    const chosen = touch(dir.file("chosen.so"));
    expect(locate(dir, { ...env, LIBTENSORFLOW_PATH: chosen })).toBe(chosen);
  });

  test("takes the cache's current build, or its newest when that is gone", () => {
    using dir = scratch();
    touch(dir.file(BUILDS, "2.18.9-cpu/lib", LIBRARY));
    const newest = touch(dir.file(BUILDS, "2.18.10-cpu/lib", LIBRARY));
    symlinkSync("2.15.0-cpu", dir.file(BUILDS, "current"));
    expect(locate(dir)).toBe(newest);
    touch(dir.file(BUILDS, "2.15.0-cpu/lib", LIBRARY));
    expect(locate(dir)).toBe(dir.file(BUILDS, "current/lib", LIBRARY));
  });

  test.skipIf(systemHasOne)("finds the package of a Python on PATH without running it", () => {
    using dir = scratch();
    touch(dir.file("py/bin/python3"));
    const library = touch(dir.file("py/lib/python3.11/site-packages/tensorflow", PYTHON_LIBRARY));
    expect(locate(dir, { PATH: dir.file("py/bin") })).toBe(library);
  });

  test.skipIf(systemHasOne)("never reads the current directory, whatever the variables say", () => {
    using dir = scratch();
    const folders = [
      ".",
      "lib",
      "tensorflow",
      "lib/python3.12/site-packages/tensorflow",
      `${BUILDS}/current/lib`,
    ];
    for (const folder of folders) touch(dir.file(folder, LIBRARY));
    touch(dir.file("bin/python3"));
    const lists = { PATH: ":.:bin", PYTHONPATH: ":.", [LOADER_PATH]: ":.:lib" };
    const prefixes = { CONDA_PREFIX: ".", VIRTUAL_ENV: ".", HOMEBREW_PREFIX: ".", TFI_CACHE_DIR: "cache" };
    expect(locate(dir, { ...lists, ...prefixes })).toMatch(/^NOT_FOUND/);
  });

  test.skipIf(systemHasOne)("says where it looked and what fixes it", () => {
    using dir = scratch();
    const message = locate(dir, { CONDA_PREFIX: dir.file("conda") });
    for (const part of [dir.file(BUILDS), dir.file("conda/lib"), "/usr/local/lib", "tfi install"]) {
      expect(message).toContain(part);
    }
  });
});

test("only Linux and macOS on x64 and arm64 are accepted", () => {
  expect(supportedPlatform("darwin", "arm64")).toEqual({ os: "darwin", arch: "arm64" });
  expect(() => supportedPlatform("win32", "x64")).toThrow(/win32 x64.*WSL/);
  expect(() => supportedPlatform("linux", "riscv64")).toThrow(/linux riscv64.*x64 and arm64/);
});
