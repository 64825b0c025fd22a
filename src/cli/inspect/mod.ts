/** From a file's kind to the module that describes it, which is imported only then. */
import { statSync } from "node:fs";
import { type Format, sniffFile } from "../../io/sniff.ts";
import type { Inspector } from "./inspector.ts";

/** A path, and what its first bytes say. It has no format if it is a folder, or is not there. */
interface Candidate {
  readonly path: string;
  readonly format?: Format;
}

type Kind = readonly [matches: (file: Candidate) => boolean, load: () => Promise<{ inspect: Inspector }>];

/** The first match wins. Models come last: they have no mark, and their errors explain any other file. */
const KINDS: readonly Kind[] = [
  [
    ({ path, format }) => format === "npy" || format === "npz" || /\.npz$/i.test(path),
    () => import("./numpy.ts"),
  ],
  [() => true, () => import("./model.ts")],
];

/** The inspector for whatever is at `path`. */
export async function inspectorFor(path: string): Promise<Inspector> {
  const candidate = { path, format: isFile(path) ? sniffFile(path) : undefined };
  const [, load] = KINDS.find(([matches]) => matches(candidate))!;
  return (await load()).inspect;
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    // The inspector meets the same fault, and reports it.
    return false;
  }
}
