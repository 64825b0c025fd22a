/**
 * npm packages, loaded synchronously by the first call that needs them.
 *
 * Each name is written twice. Bun has `require` in every module, and its bundler follows only a literal
 * call of it; Deno has to make one.
 */
import process from "node:process";
import type * as Fflate from "fflate";
import type * as TextFormat from "protobufjs/ext/textformat.js";
import type * as Light from "protobufjs/light.js";
import type * as Minimal from "protobufjs/minimal.js";

declare const require: (<T>(name: string) => T) | undefined;

function load<T>(name: string): T {
  return process.getBuiltinModule("node:module").createRequire(import.meta.url)(name);
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

/** protobufjs's reader and writer, which load in a fraction of the time that its reflection takes. */
export const protobufWire: () => typeof Minimal = once(() =>
  typeof require === "function" ? require("protobufjs/minimal.js") : load("protobufjs/minimal.js"),
);

/** protobufjs's reflection. */
export const protobufReflection: () => typeof Light = once(() =>
  typeof require === "function" ? require("protobufjs/light.js") : load("protobufjs/light.js"),
);

/** protobufjs's text format. */
export const protobufText: () => typeof TextFormat = once(() =>
  typeof require === "function"
    ? require("protobufjs/ext/textformat.js")
    : load("protobufjs/ext/textformat.js"),
);

/** Deflate, gzip and zip. */
export const fflate: () => typeof Fflate = once(() =>
  typeof require === "function" ? require("fflate") : load("fflate"),
);
