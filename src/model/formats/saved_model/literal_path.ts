/** `RestoreV2` takes its path for a glob pattern, and so finds nothing in a folder such as "model [1]". */
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { join, sep } from "node:path";
import process from "node:process";
import { fileError } from "../../../base/file_errors.ts";

const links = new Map<string, string>();
let linkFolder: string | undefined;

/** A path to `folder` that matches itself as a pattern. A link lasts until exit, as a run may read an asset. */
export function literalPath(folder: string): string {
  if (!folder.split(sep).some((name) => /[[\\]/.test(name))) return folder;
  const known = links.get(folder);
  if (known) return known;
  try {
    linkFolder ??= temporaryFolder();
    const link = join(linkFolder, `${links.size}`);
    symlinkSync(folder, link, "junction");
    links.set(folder, link);
    return link;
  } catch (cause) {
    throw fileError(`link to ${folder}, whose name TensorFlow would take for a pattern`, cause);
  }
}

function temporaryFolder(): string {
  const folder = mkdtempSync(join(process.getBuiltinModule("node:os").tmpdir(), "tfi-models-"));
  // It is the links that go, never what they point to.
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
