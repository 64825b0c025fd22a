import { describe, expect, test } from "bun:test";
import {
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { writeFileAtomic } from "../../src/base/atomic.ts";
import { scratch } from "../support/process.ts";

describe("writeFileAtomic", () => {
  test("replaces a file, keeps its mode and leaves nothing else behind", () => {
    using dir = scratch();
    writeFileSync(dir.file("a"), "old and longer");
    chmodSync(dir.file("a"), 0o640);
    writeFileAtomic(dir.file("a"), [Uint8Array.of(110), new Uint8Array(0), Uint8Array.of(101, 119)]);
    expect(readFileSync(dir.file("a"), "utf8")).toBe("new");
    expect(statSync(dir.file("a")).mode & 0o777).toBe(0o640);
    expect(readdirSync(dir.path)).toEqual(["a"]);
  });

  test("writes through a symbolic link, even one whose target is not there yet", () => {
    using dir = scratch();
    symlinkSync("target", dir.file("link"));
    for (const text of ["first", "second"]) {
      writeFileAtomic(dir.file("link"), text);
      expect(readFileSync(dir.file("target"), "utf8")).toBe(text);
      expect(lstatSync(dir.file("link")).isSymbolicLink()).toBe(true);
    }
  });

  test("keeps the old file when writing fails part of the way", () => {
    using dir = scratch();
    writeFileSync(dir.file("a"), "old");
    expect(() => writeFileAtomic(dir.file("a"), [Uint8Array.of(1), null])).toThrow("Cannot write");
    expect(readFileSync(dir.file("a"), "utf8")).toBe("old");
    expect(readdirSync(dir.path)).toEqual(["a"]);
  });

  test("names the path that cannot be written, and why", () => {
    using dir = scratch();
    const missing = dir.file("no", "a");
    expect(() => writeFileAtomic(missing, "")).toThrow(`Cannot write ${missing}: no such file or folder`);
    expect(() => writeFileAtomic(dir.path, "")).toThrow("it is a folder");
    symlinkSync("loop", dir.file("loop"));
    expect(() => writeFileAtomic(dir.file("loop"), "")).toThrow("loop");
  });
});
