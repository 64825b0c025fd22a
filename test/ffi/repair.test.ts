import { describe, expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { linkSync, readFileSync, readlinkSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { isInCache } from "../../ffi/install/cache.ts";
import { repair } from "../../ffi/install/repair.ts";
import { faultOfLibrary } from "../../ffi/install/trial.ts";
import { libraryPath } from "../../ffi/library.ts";
import { hasCompiler } from "../support/custom_op.ts";
import { ROOT, scratch, tfi } from "../support/process.ts";
import { standInLibrary } from "../support/stand_in_library.ts";

const isLinux = process.platform === "linux";
const headersOf = (path) => spawnSync("readelf", ["-ldVW", path], { encoding: "utf8" }).stdout;
const glibcMinor = Number(
  /2\.(\d+)/.exec(spawnSync("getconf", ["GNU_LIBC_VERSION"], { encoding: "utf8" }).stdout ?? "")?.[1],
);

describe.skipIf(!isLinux || !hasCompiler)("a library", () => {
  test("that asks for an executable stack is repaired once, and its hard links are left alone", async () => {
    using dir = scratch();
    const [path, shared] = [dir.file("libtensorflow.so.2"), dir.file("in conda's cache")];
    const original = standInLibrary(["-z,execstack"]);
    writeFileSync(shared, original, { mode: 0o555 });
    linkSync(shared, path);
    writeFileSync(dir.file("libgcc_s.so"), "/* A linker script */");
    expect(headersOf(path)).toMatch(/GNU_STACK.* RWE /);
    repair(dir.path);
    expect(headersOf(path)).toMatch(/GNU_STACK.* RW /);
    expect(readFileSync(shared).equals(original)).toBe(true);
    expect(await faultOfLibrary(path)).toBeUndefined();
    const { ino } = statSync(path);
    repair(dir.path);
    expect(statSync(path).ino).toBe(ino);
  });

  test.skipIf(!(glibcMinor >= 41))("that asks for one, and is not ours to repair, comes with a cure", () => {
    using dir = scratch();
    const env = { LIBTENSORFLOW_PATH: dir.file("libtensorflow.so.2") };
    writeFileSync(env.LIBTENSORFLOW_PATH, standInLibrary(["-z,execstack"]));
    const { stderr } = tfi(["doctor"], { env });
    expect(stderr).toContain(`patchelf --clear-execstack ${env.LIBTENSORFLOW_PATH}`);
    const [, name, value] = /(GLIBC_TUNABLES)=(\S+)/.exec(stderr);
    expect(tfi(["doctor"], { env: { ...env, [name]: value } }).status).toBe(0);
  });

  test("asks for libstdc++ by a second name only where it brings its own", () => {
    using dir = scratch();
    const path = dir.file("libtensorflow.so.2");
    writeFileSync(path, standInLibrary(["-lstdc++"], "int* make() { return new int; }"));
    repair(dir.path);
    expect(headersOf(path)).toContain("[libstdc++.so.6]");
    writeFileSync(dir.file("libstdc++.so.6"), "");
    repair(dir.path);
    expect(headersOf(path)).toContain("[libtfic++.so.6]");
    expect(headersOf(path)).not.toContain("libstdc++");
    expect(readlinkSync(dir.file("libtfic++.so.6"))).toBe("libstdc++.so.6");
  });

  test("that opens but refuses a model is named as faulty by tfi doctor", () => {
    using dir = scratch();
    const path = dir.file("libtensorflow.so.2");
    const refuse = `extern "C" { void TF_SetStatus(void*, int, const char*);
      void* TF_LoadSessionFromSavedModel(void*, void*, void*, void*, int, void*, void*, void* status) {
        TF_SetStatus(status, 9, "no value has been provided");
        return nullptr;
      } }`;
    writeFileSync(path, standInLibrary([], refuse));
    const { status, stderr } = tfi(["doctor"], { env: { LIBTENSORFLOW_PATH: path } });
    expect(stderr).toContain(path);
    expect(stderr).toMatch(/faulty.*no value has been provided.*tfi install/s);
    expect(status).toBe(1);
  });
});

const hasNode = spawnSync("node", ["--version"]).status === 0;

test.skipIf(!hasNode || !isInCache(libraryPath()))("Node opens the installed library with no setting", () => {
  const koffi = `require(${JSON.stringify(join(ROOT, "node_modules/koffi"))})`;
  const program = `${koffi}.load(fs.realpathSync(process.argv[1])).func("str TF_Version()")()`;
  const { stdout } = spawnSync("node", ["--print", program, libraryPath()], { encoding: "utf8" });
  expect(stdout).toMatch(/^2\.\d+\.\d+\n$/);
});
