/** Paths as TensorFlow takes them: local, or with a scheme such as `ram://`. */
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";

/** A local path, a `file:` URL, or a path with the scheme of another file system. */
export type Path = string | URL;

const SCHEME = /^[a-z][a-z\d.]*:\/\//i;

export const isLocal = (path: string): boolean => !SCHEME.test(path);

/** One spelling for each path: `file://` is dropped, and so is a slash at the end of another scheme's. */
export function pathOf(path: Path, attempt: string): string {
  const text = path instanceof URL ? (path.protocol === "file:" ? fileURLToPath(path) : path.href) : path;
  if (typeof text !== "string" || text === "" || text.includes("\0")) {
    throw invalid(`Cannot ${attempt}: expected a path, not ${show(path)}`);
  }
  if (text.startsWith("file:///")) return text.slice("file://".length);
  return isLocal(text) ? text : text.replace(/(?<=[^:/])\/+$/, "");
}

export function childOf(folder: string, name: string): string {
  // `join` would resolve a ".." by its spelling, which is wrong after a link.
  return folder.endsWith("/") ? folder + name : `${folder}/${name}`;
}

/** Undefined at the top of a file system. */
export function parentOf(path: string): string | undefined {
  if (isLocal(path)) return dirname(path) === path ? undefined : dirname(path);
  const slash = path.lastIndexOf("/");
  return slash > path.indexOf("://") + 2 ? path.slice(0, slash) : undefined;
}
