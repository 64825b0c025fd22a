/** The datasets that start from files. */
import { invalid } from "../../ffi/error.ts";
import { checkChoice, checkOptions } from "../base/options.ts";
import { detectCompression } from "../io/records/detect.ts";
import { expandPattern } from "../io/records/paths.ts";
import { readPart, sniff } from "../io/sniff.ts";
import { raw } from "../ops/raw.ts";
import { asTensor } from "../tensor/convert.ts";
import { Operand } from "../tensor/operand.ts";
import { tidy } from "../tensor/scope.ts";
import { isEager, Tensor } from "../tensor/tensor.ts";
import { shuffle } from "./buffering.ts";
import { FinishedFiles, type Verify, verifyLines, verifyRecords } from "./cut_files.ts";
import { Layout } from "./element.ts";
import { fromTensorSlices } from "./in_memory.ts";
import { filesInScope, interleave } from "./interleaving.ts";
import { filter, map } from "./mapping.ts";
import { Pipeline } from "./pipeline.ts";
import { concatenate } from "./selecting.ts";
import type { DatasetFileOptions, ListFilesOptions } from "./types.ts";

type Compression = NonNullable<DatasetFileOptions["compression"]>;
type Files = string | readonly string[] | Operand;

const CODES = { none: "", gzip: "GZIP", zlib: "ZLIB" } as const;
const BUFFER_BYTES = 256 * 1024;

interface Format {
  readonly attempt: string;
  readonly op: "TFRecordDataset" | "TextLineDataset";
  detect(path: string): Compression;
  readonly verify: Verify;
}

const RECORDS: Format = {
  attempt: "read records",
  op: "TFRecordDataset",
  detect: detectCompression,
  verify: verifyRecords,
};
/** Text may start with the two bytes of a zlib header, so only gzip is detected. */
const LINES: Format = {
  attempt: "read lines",
  op: "TextLineDataset",
  verify: verifyLines,
  detect: (path) => (sniff(readPart(path, { length: 2 })) === "gzip" ? "gzip" : "none"),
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
  if (files instanceof Operand && files.dtype !== "string")
    throw invalid(`Cannot ${attempt}: a path must be a string, not ${files.dtype}`);
  if (files instanceof Tensor && !isEager(files)) {
    const code = compression ? CODES[compression] : codeAtRunTime(format, files);
    return readAndNote(format, raw.Reshape(files, [-1]), code, []);
  }
  const given = files instanceof Operand ? tidy(() => raw.Reshape(files, [-1]).toArray() as string[]) : files;
  const paths = pathsOf(attempt, given);
  const codes = paths.map((path) => CODES[compression ?? format.detect(path)]);
  if (paths.length === 1) return readAndNote(format, paths, codes[0], paths);
  const open = (element: unknown) => {
    const { path, code } = element as Record<string, Tensor>;
    return readAndNote(format, raw.Reshape(path, [1]), code, paths);
  };
  const pairs = fromTensorSlices({ path: paths, code: codes });
  using _ = pairs.hold();
  return interleave(pairs, open, { cycleLength: 1 });
}

/** The content of the files, and then a dataset with no elements, which notes that they are finished. */
function readAndNote(format: Format, paths: unknown, code: unknown, files: readonly string[]): Pipeline {
  const finished = new FinishedFiles(format.verify);
  const content = new Pipeline({
    layout: strings(),
    files,
    observers: [finished],
    owns: [finished],
    op: () => raw[format.op](paths, code, BUFFER_BYTES),
  });
  const note = (path: Tensor) => {
    finished.note(path, code);
    return asTensor(false, format.attempt);
  };
  return concatenate(content, filter(fromTensorSlices(paths), note, { numParallelCalls: 1 }));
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
