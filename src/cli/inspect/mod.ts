/** From a file's kind to the module that describes it, which is imported only then. */
import { type Format, sniffFile } from "../../io/sniff.ts";
import { holdsEvents, holdsRecords, isCheckpoint, statOf } from "../data_kind.ts";
import type { InspectOptions, Inspector } from "./inspector.ts";

/** A path, and what its first bytes say. It has no format if it is a folder, or is not there. */
interface Candidate extends InspectOptions {
  readonly path: string;
  readonly format?: Format;
}

type FileKind = readonly [matches: (file: Candidate) => boolean, load: () => Promise<{ inspect: Inspector }>];

/** The first match wins. Models come last: they have no mark, and their errors explain any other file. */
const KINDS: readonly FileKind[] = [
  [({ tensor }) => tensor !== undefined, () => import("./checkpoint.ts")],
  [
    ({ path, format }) => format === "npy" || format === "npz" || /\.npz$/i.test(path),
    () => import("./numpy.ts"),
  ],
  [({ path }) => isCheckpoint(path), () => import("./checkpoint.ts")],
  [({ path }) => holdsEvents(path), () => import("./events.ts")],
  [({ path }) => holdsRecords(path), () => import("./records.ts")],
  [({ path, format }) => format !== undefined && /\.[ct]sv(\.gz)?$/i.test(path), () => import("./csv.ts")],
  [() => true, () => import("./model.ts")],
];

/** The inspector for whatever is at `path`. */
export async function inspectorFor(path: string, options: InspectOptions): Promise<Inspector> {
  const candidate = { ...options, path, format: statOf(path)?.isFile() ? sniffFile(path) : undefined };
  const [, load] = KINDS.find(([matches]) => matches(candidate))!;
  return (await load()).inspect;
}
