/** Labelled images, from a folder that has a subfolder for each class. */
import { readdirSync, realpathSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { cannot } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { fileError } from "../base/file_errors.ts";
import { checkChoice, checkOptions } from "../base/options.ts";
import { localPath } from "../base/paths.ts";
import { maskedCrc32c } from "../io/records/crc32c.ts";
import { read } from "../library/image/files.ts";
import { type ResizeMethod, resize } from "../library/image/resize.ts";
import { raw } from "../ops/raw.ts";
import { tensor } from "../tensor/create.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { shuffle } from "./buffering.ts";
import { componentsOf } from "./element.ts";
import { range } from "./in_memory.ts";
import { refuseWhileTracing } from "./iterate.ts";
import { Pipeline } from "./pipeline.ts";
import { consuming } from "./stream.ts";

/** The options of `Dataset.fromImageFolder`. */
export interface ImageFolderOptions {
  /** The `[height, width]` that every image is resized to. By default 256 by 256. */
  size?: readonly [number, number];
  /** Grey, RGB or RGBA. By default 3. */
  channels?: 1 | 3 | 4;
  /** How to resize. By default bilinear. */
  method?: ResizeMethod;
  /** The subfolders to read, in the order of their labels. By default all, sorted. */
  classNames?: readonly string[];
  /** An int32 index, which is the default; a one-hot float32 vector; or, for two classes, `[0]` or `[1]`. */
  labelMode?: "int" | "categorical" | "binary";
  /** Gives each pass a new order. True by default, except for the validation subset. */
  shuffle?: boolean;
  /** Makes the orders repeatable. */
  seed?: number;
  /** The share of each class that is for validation. Which files those are depends only on their names. */
  validationSplit?: number;
  /** Which side of `validationSplit` to read. */
  subset?: "training" | "validation";
}

const OPTIONS = "size channels method classNames labelMode shuffle seed validationSplit subset";
const READABLE = /\.(jpe?g|jfif|png|gif|bmp)$/i;
/** To pass over these, as over stray files, would lose examples. */
const UNREADABLE = /\.(webp|hei[cf]|avif|tiff?|jxl)$/i;

export function fromImageFolder(
  given: string | URL,
  options: ImageFolderOptions,
): { pipeline: Pipeline; classNames: readonly string[]; paths: readonly string[] } {
  const folder = localPath(given, "read a folder of images");
  const attempt = `read the images in ${folder}`;
  checkOptions(attempt, options, OPTIONS.split(" "));
  refuseWhileTracing(attempt);
  const { size = [256, 256], channels = 3, method, labelMode = "int", subset, seed } = options;
  const shuffles = checkChoice(attempt, "shuffle", options.shuffle ?? subset !== "validation", [true, false]);
  checkChoice(attempt, "channels", channels, [1, 3, 4]);
  const classNames = classesIn(folder, attempt, options.classNames);
  checkChoice(attempt, "labelMode", labelMode, ["int", "categorical", "binary"]);
  if (labelMode === "binary" && classNames.length !== 2)
    throw cannot(attempt, `binary labels need two classes, and there are ${classNames.length}`);
  const choose = subsetChooser(attempt, options);
  const examples = classNames.flatMap((name, label) => {
    const root = join(folder, name);
    return choose(root, imagesUnder(root, new Set())).map((path) => ({ path, label }));
  });
  if (examples.length === 0)
    throw cannot(attempt, `its classes have no JPEG, PNG, GIF or BMP file${subset ? ` for ${subset}` : ""}`, {
      code: "NOT_FOUND",
    });

  const labelOf = {
    int: (label: number) => tensor(label, { dtype: "int32" }),
    categorical: (label: number) => tensor(classNames.map((_, at) => Number(at === label))),
    binary: (label: number) => tensor([label]),
  }[labelMode];
  const elementOf = (image: Tensor, label: number) => [
    raw.Cast(resize(image, size, { method }), { DstT: "float32" }),
    labelOf(label),
  ];
  // A blank image shows the layout, and any mistake in the size, before a file is opened.
  const layout = tidy(() => componentsOf(attempt, elementOf(raw.Fill([1, 1, channels], 0), 0)).layout);
  const indices = range([examples.length]);
  const order = shuffles ? shuffle(indices, examples.length, { seed }) : indices;
  const pipeline = new Pipeline({
    layout,
    inputs: [order],
    count: (all) => all,
    *stream() {
      for (const item of order.open({ isAsync: false, closing: [] }) as Iterable<Tensor[]>) {
        const { path, label } = examples[consuming(item, () => Number(item[0]!.item()))]!;
        yield tidy(() => elementOf(read(path, { channels }), label));
      }
    },
  });
  return { pipeline, classNames, paths: examples.map(({ path }) => path) };
}

/** What is in a folder, sorted, without what systems and archivers leave there. */
function entriesOf(folder: string): { name: string; path: string; isFolder: boolean }[] {
  try {
    const names = readdirSync(folder).filter((name) => !/^(\.|__MACOSX$|@eaDir$)/.test(name));
    return names.sort().map((name) => {
      const path = join(folder, name);
      return { name, path, isFolder: statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false };
    });
  } catch (cause) {
    throw fileError(`read ${folder}`, cause);
  }
}

function classesIn(folder: string, attempt: string, asked: unknown): string[] {
  const found = entriesOf(folder).flatMap(({ name, isFolder }) => (isFolder ? [name] : []));
  if (found.length === 0)
    throw cannot(attempt, "it has no subfolder. Put each class's images in one", { code: "NOT_FOUND" });
  if (asked === undefined) return found;
  if (!Array.isArray(asked) || new Set(asked).size < asked.length)
    throw cannot(attempt, `classNames must be an array that names each class once, not ${show(asked)}`);
  for (const name of asked) checkChoice(attempt, "each of classNames", name, found);
  return [...asked];
}

/** `seen` stops a link that leads back up. */
function imagesUnder(folder: string, seen: Set<string>): string[] {
  const real = realpathSync(folder);
  if (seen.has(real)) return [];
  seen.add(real);
  return entriesOf(folder).flatMap(({ path, isFolder }) => {
    if (isFolder) return imagesUnder(path, seen);
    if (UNREADABLE.test(path))
      throw cannot(`read ${path}`, "its format is not supported. Convert it to JPEG or PNG, or move it out", {
        code: "UNIMPLEMENTED",
      });
    return READABLE.test(path) ? [path] : [];
  });
}

/** Files are ranked by a hash of their names, so the two subsets never overlap, whatever the seed. */
function subsetChooser(
  attempt: string,
  { validationSplit: share, subset }: ImageFolderOptions,
): (root: string, paths: string[]) => string[] {
  if (share === undefined && subset === undefined) return (_, paths) => paths;
  if (typeof share !== "number" || !(share > 0 && share < 1))
    throw cannot(attempt, `validationSplit must be a number between 0 and 1, not ${show(share)}`);
  checkChoice(attempt, "subset", subset, ["training", "validation"]);
  return (root, paths) => {
    const ranked = paths.map((path) => ({
      path,
      rank: maskedCrc32c(new TextEncoder().encode(relative(root, path))),
    }));
    const first = ranked.sort((a, b) => a.rank - b.rank).slice(0, Math.round(share * paths.length));
    const held = new Set(first.map(({ path }) => path));
    return paths.filter((path) => held.has(path) === (subset === "validation"));
  };
}
