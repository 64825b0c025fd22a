import { fileURLToPath } from "node:url";
import { invalid } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";

/** The path that a user gave. Other file systems are refused, lest `gs://logs` become a local folder. */
export function localPath(path: string | URL, attempt: string): string {
  const text = path instanceof URL ? path.href : path;
  if (typeof text !== "string" || text === "" || text.includes("\0")) {
    throw invalid(`Cannot ${attempt}: expected a path, not ${show(path)}`);
  }
  if (text.startsWith("file:///")) return fileURLToPath(text);
  if (text === path && !/^[a-z][a-z\d+.-]+:\/\//i.test(text)) return text;
  throw invalid(`Cannot ${attempt}: ${text} is not a local path. Use a local folder, and tf.fs.copy`);
}
