/** Replaces files in one step, so that a failure never leaves half of one. */
import { fileError } from "./file_errors.ts";
import { type FileData, StagedFile, writeAll } from "./staged_file.ts";

export { type FileData, writeAll };

/** Writes `data` beside `path`, then renames it into place, as `StagedFile` does. */
export function writeFileAtomic(path: string, data: FileData): void {
  try {
    const file = new StagedFile(path);
    try {
      file.write(data);
      file.publish();
    } finally {
      file.close();
    }
  } catch (cause) {
    throw fileError(`write ${path}`, cause);
  }
}
