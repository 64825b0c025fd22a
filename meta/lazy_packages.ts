/**
 * npm packages, loaded synchronously by the first call that needs them. In the npm package, the build turns this
 * file into CommonJS, whose `require` every bundler follows. JSR takes no CommonJS, hence the routes below.
 */
import process from "node:process";
import type * as Exif from "exifreader";
import type * as Fflate from "fflate";
import type * as Chardet from "jschardet";
import type * as Pako from "pako";
import type * as TextFormat from "protobufjs/ext/textformat.js";
import type * as Light from "protobufjs/light.js";
import type * as Minimal from "protobufjs/minimal.js";
import { native } from "../ffi/runtime/native.ts";

declare const require: (name: string) => unknown;

/** The ways to reach a package. Bundlers and JSR follow only literal names, so each spells it out. */
interface Routes {
  /** Bun has `require` in every module, and bundlers take what that names. */
  required(): unknown;
  /** Straight from JSR, there is no node_modules to search. */
  resolved(): string;
  /** Never called: it makes Deno fetch the package, and `deno compile` include it. */
  imported(): Promise<unknown>;
}

function lazily<T>(name: string, routes: Routes): () => T {
  let loaded: T | undefined;
  return () => (loaded ??= load(name, routes) as T);
}

function load(name: string, routes: Routes): unknown {
  if (native.hasRequire) return routes.required();
  const { createRequire } = process.getBuiltinModule("node:module");
  try {
    if (import.meta.url.startsWith("file:")) return createRequire(import.meta.url)(name);
    const url = routes.resolved();
    return createRequire(url)(process.getBuiltinModule("node:url").fileURLToPath(url));
  } catch (error) {
    // This source may be inside a bundle, which holds the package too.
    if (import.meta.url.endsWith(".ts")) throw error;
    return routes.required();
  }
}

/** protobufjs's reader and writer, without its reflection, which takes as long again to load. */
export const protobufWire: () => typeof Minimal = lazily("protobufjs/minimal.js", {
  required: () => require("protobufjs/minimal.js"),
  resolved: () => import.meta.resolve("protobufjs/minimal.js"),
  imported: () => import("protobufjs/minimal.js"),
});

/** protobufjs's reflection. */
export const protobufReflection: () => typeof Light = lazily("protobufjs/light.js", {
  required: () => require("protobufjs/light.js"),
  resolved: () => import.meta.resolve("protobufjs/light.js"),
  imported: () => import("protobufjs/light.js"),
});

/** protobufjs's text format. */
export const protobufText: () => typeof TextFormat = lazily("protobufjs/ext/textformat.js", {
  required: () => require("protobufjs/ext/textformat.js"),
  resolved: () => import.meta.resolve("protobufjs/ext/textformat.js"),
  imported: () => import("protobufjs/ext/textformat.js"),
});

/** Deflate, gzip and zip. */
export const fflate: () => typeof Fflate = lazily("fflate", {
  required: () => require("fflate"),
  resolved: () => import.meta.resolve("fflate"),
  imported: () => import("fflate"),
});

/** zlib, a step at a time. */
export const pako: () => typeof Pako = lazily("pako", {
  required: () => require("pako"),
  resolved: () => import.meta.resolve("pako"),
  imported: () => import("pako"),
});

/** The part of Papa Parse that is used here. Its published types leave out `Parser`'s chunked use. */
interface Papa {
  Parser: new (config: {
    delimiter: string;
    newline: string;
    fastMode?: boolean;
  }) => {
    parse(
      text: string,
      offset: number,
      moreToCome: boolean,
    ): {
      data: string[][];
      errors: { code: string; row: number }[];
      meta: { cursor: number };
    };
  };
}

/** CSV. */
export const papaparse: () => Papa = lazily("papaparse", {
  required: () => require("papaparse"),
  resolved: () => import.meta.resolve("papaparse"),
  // biome-ignore lint/suspicious/noTsIgnore: the package ships no types, which only some checkers mind.
  // @ts-ignore
  imported: () => import("papaparse"),
});

/** Names the encoding of text. */
export const jschardet: () => typeof Chardet = lazily("jschardet", {
  required: () => require("jschardet"),
  resolved: () => import.meta.resolve("jschardet"),
  imported: () => import("jschardet"),
});

/** Snappy. */
export const snappy: () => { uncompress(compressed: Uint8Array, maxLength?: number): Uint8Array } = lazily(
  "snappyjs",
  {
    required: () => require("snappyjs"),
    resolved: () => import.meta.resolve("snappyjs"),
    // biome-ignore lint/suspicious/noTsIgnore: the package ships no types.
    // @ts-ignore
    imported: () => import("snappyjs"),
  },
);

/** EXIF. */
export const exifReader: () => typeof Exif = lazily("exifreader", {
  required: () => require("exifreader"),
  resolved: () => import.meta.resolve("exifreader"),
  imported: () => import("exifreader"),
});

/** HDF5. */
export const jsfive: () => { File: new (buffer: ArrayBuffer, name: string) => unknown } = lazily("jsfive", {
  required: () => require("jsfive"),
  resolved: () => import.meta.resolve("jsfive"),
  // biome-ignore lint/suspicious/noTsIgnore: the package ships no types.
  // @ts-ignore
  imported: () => import("jsfive"),
});
