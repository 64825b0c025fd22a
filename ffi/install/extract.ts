import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { ReadEntry } from "tar";
import { TensorFlowError } from "../error.ts";

/** Unpacks a .tar.gz into a folder. An archive with any entry that could reach outside it is refused. */
export async function extract(archive: string, folder: string): Promise<void> {
  const tar = await import("tar");
  const links: ReadEntry[] = [];
  let refusal: string | undefined;
  const filter = (path: string, header: unknown): boolean => {
    const entry = header as ReadEntry;
    const fault = faultOf(entry);
    if (fault) refusal ??= `its entry ${JSON.stringify(path)} ${fault}`;
    else if (entry.type === "SymbolicLink") links.push(entry);
    return refusal === undefined && entry.type !== "SymbolicLink";
  };
  try {
    // Synchronous, so that after a failure nothing is still writing while the folder is removed.
    tar.extract({ file: archive, cwd: folder, filter, sync: true, strict: true, preserveOwner: false });
    // `tar` makes no link to a link, and a library has those (.so, .so.2, .so.2.18.0). Links come last,
    // so that no file is written through one.
    for (const { path, linkpath = "" } of links) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      symlinkSync(linkpath, join(folder, path));
    }
  } catch (error) {
    refusal ??= (error as Error).message;
  }
  if (refusal !== undefined) {
    throw new TensorFlowError(
      "DATA_LOSS",
      `Cannot unpack the archive of libtensorflow: ${refusal}. Try again, or check TFI_MIRROR`,
    );
  }
}

function faultOf({ path, type, linkpath = "" }: ReadEntry): string | undefined {
  if (climbs(path)) return "lies outside the archive";
  // Links may only point downwards, so no chain of them can leave the folder either.
  if (type === "SymbolicLink" || type === "Link") {
    return climbs(linkpath) ? "is a link that leaves its folder" : undefined;
  }
  return ["File", "OldFile", "Directory"].includes(type) ? undefined : `is a ${type}`;
}

function climbs(path: string): boolean {
  return isAbsolute(path) || path.split("/").includes("..");
}
