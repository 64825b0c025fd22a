/** The datasets that start from files. */
import { closeSync, openSync, readSync } from "node:fs";
import { invalid } from "../../ffi/error.ts";
import { fileError } from "../base/file_errors.ts";
import { checkChoice, checkOptions } from "../base/options.ts";
import { detectCompression } from "../io/records/detect.ts";
import { expandPattern } from "../io/records/paths.ts";
import { raw } from "../ops/raw.ts";
import { asTensor } from "../tensor/convert.ts";
import { Operand } from "../tensor/operand.ts";
import { tidy } from "../tensor/scope.ts";
import { isEager, Tensor } from "../tensor/tensor.ts";
import { shuffle } from "./buffering.ts";
import { Layout } from "./element.ts";
import { fromTensorSlices } from "./in_memory.ts";
import { filesInScope, interleave } from "./interleaving.ts";
import { map } from "./mapping.ts";
import { Pipeline } from "./pipeline.ts";
import type { DatasetFileOptions, ListFilesOptions } from "./types.ts";

type Compression = NonNullable<DatasetFileOptions["compression"]>;
type Files = string | readonly string[] | Operand;

const CODES = { none: "", gzip: "GZIP", zlib: "ZLIB" } as const;
const BUFFER_BYTES = 256 * 1024;

interface Format {
  readonly attempt: string;
  readonly op: "TFRecordDataset" | "TextLineDataset";
  detect(path: string): Compression;
}

const RECORDS: Format = { attempt: "read records", op: "TFRecordDataset", detect: detectCompression };
/** Text may start with the two bytes of a zlib header, so only gzip is detected. */
const LINES: Format = {
  attempt: "read lines",
  op: "TextLineDataset",
  detect: (path) => (startsWith(path, [0x1f, 0x8b]) ? "gzip" : "none"),
};

export function fromRecords(files: Files, options: DatasetFileOptions): Pipeline {
  return read(RECORDS, files, options);
}

export function fromTextLines(files: Files, options: DatasetFileOptions): Pipeline {
  const lines = read(LINES, files, options);
  using _ = lines.hold();
  const dropBom = (line: Tensor) => raw.StaticRegexReplace(line, { pattern: "^\\x{FEFF}", rewrite: "" });
  return map(lines, dropBom, { numParallelCalls: 1 });
}

export function listFiles(pattern: string | readonly string[], options: ListFilesOptions): Pipeline {
  checkOptions("list files", options, ["shuffle", "seed"]);
  const { seed, shuffle: shuffles = seed !== undefined } = options;
  checkChoice("list files", "shuffle", shuffles, [true, false]);
  const files = pathsOf("list files", pattern);
  const layout = strings();
  const op = () => raw.TensorSliceDataset([asTensor(files, "list files")], { output_shapes: [[]] });
  const listed = new Pipeline({ layout, files, op });
  if (!shuffles) return listed;
  using _ = listed.hold();
  return shuffle(listed, files.length, { seed });
}

function strings(): Layout {
  return new Layout(0, [{ dtype: "string", shape: [] }]);
}

function pathsOf(attempt: string, pattern: string | readonly string[]): string[] {
  const paths = expandPattern(pattern);
  if (paths.length === 0) throw invalid(`Cannot ${attempt}: the list of files is empty`);
  return paths;
}

function read(format: Format, files: Files, options: DatasetFileOptions): Pipeline {
  const { attempt } = format;
  checkOptions(attempt, options, ["compression"]);
  const { compression } = options;
  if (compression !== undefined) checkChoice(attempt, "compression", compression, Object.keys(CODES));
  const reader = (path: unknown, code: () => unknown, known: readonly string[]) =>
    new Pipeline({ layout: strings(), files: known, op: () => raw[format.op](path, code(), BUFFER_BYTES) });
  if (files instanceof Operand && files.dtype !== "string")
    throw invalid(`Cannot ${attempt}: a path must be a string, not ${files.dtype}`);
  if (files instanceof Tensor && !isEager(files))
    return reader(files, () => (compression ? CODES[compression] : codeAtRunTime(format, files)), []);

  const given = files instanceof Operand ? tidy(() => raw.Reshape(files, [-1]).toArray() as string[]) : files;
  const paths = pathsOf(attempt, given);
  const codes = paths.map((path) => CODES[compression ?? format.detect(path)]);
  if (new Set(codes).size === 1) return reader(paths, () => codes[0], paths);
  const pairs = fromTensorSlices({ path: paths, code: codes });
  using _ = pairs.hold();
  const open = (element: unknown) => {
    const { path, code } = element as Record<string, Tensor>;
    const inner = reader(path, () => code, paths);
    return { inner, held: inner.hold() };
  };
  return interleave(pairs, open, { cycleLength: 1 });
}

/** For a path that is not known until the pipeline runs: by content if `listFiles` gave it, else by its name. */
function codeAtRunTime({ detect }: Format, path: Tensor): Tensor {
  const listed = filesInScope();
  if (listed.length === 0)
    return raw.SelectV2(
      raw.StaticRegexFullMatch(firstOf(path), { pattern: "(?s).*\\.gz" }),
      CODES.gzip,
      CODES.none,
    );
  const position = raw.ArgMax(raw.Cast(raw.Equal(listed, firstOf(path)), { DstT: "int32" }), 0);
  return raw.GatherV2(
    listed.map((file) => CODES[detect(file)]),
    position,
    0,
  );
}

function firstOf(paths: Tensor): Tensor {
  return paths.rank === 0 ? paths : raw.GatherV2(raw.Reshape(paths, [-1]), 0, 0);
}

function startsWith(path: string, magic: readonly number[]): boolean {
  const head = new Uint8Array(magic.length);
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    readSync(file, head);
  } catch (cause) {
    throw fileError(`read ${path}`, cause);
  } finally {
    if (file !== undefined) closeSync(file);
  }
  return magic.every((byte, i) => head[i] === byte);
}
