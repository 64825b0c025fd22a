/** The files that a model is made of, under whatever names they are reached. */
import {
  type BigIntStats,
  existsSync,
  lstatSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  statSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";

const identity = ({ dev, ino }: BigIntStats) => `${dev}:${ino}`;
const statOf = (path: string) => statSync(path, { bigint: true });
/** As on Linux. Writing through more fails anyway. */
const MOST_LINKS = 40;

/** Each file and folder at or under `root`, once, with links followed. */
export function entriesUnder(
  root: string,
  found: Map<string, BigIntStats> = new Map(),
): Map<string, BigIntStats> {
  const stats = existsSync(root) ? statOf(root) : undefined;
  if (!stats || found.has(identity(stats))) return found;
  found.set(identity(stats), stats);
  if (stats.isDirectory()) for (const name of readdirSync(root)) entriesUnder(join(root, name), found);
  return found;
}

/** Whether writing to `path` would replace one of `entries`, or add a file to one. */
export function touches(path: string, entries: ReadonlyMap<string, BigIntStats>): boolean {
  const isOwn = (path: string) => existsSync(path) && entries.has(identity(statOf(path)));
  let target = path;
  for (let links = 0; links < MOST_LINKS && existsSync(dirname(target)); links++) {
    if (isOwn(target) || isOwn(dirname(target))) return true;
    const folder = realpathSync.native(dirname(target));
    const entry = join(folder, basename(target));
    if (!lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink()) break;
    const link = readlinkSync(entry);
    target = isAbsolute(link) ? link : folder + sep + link;
  }
  return false;
}
