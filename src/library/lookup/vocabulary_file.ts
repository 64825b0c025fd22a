import { readFileSync } from "node:fs";
import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { fileError } from "../../base/file_errors.ts";
import { localPath } from "../../base/paths.ts";
import { decodeText } from "../../base/text_encoding.ts";
import { refuse } from "../define.ts";

/** The token on each line: all of the line, or one of its columns. Blank lines at the end are not tokens. */
export function readVocabulary(file: string | URL, column: number | undefined, delimiter: string): string[] {
  const path = localPath(file, "read a vocabulary");
  const lines = textOf(path).split(/\r\n|\n|\r/);
  while (lines.at(-1) === "") lines.pop();
  if (lines.length === 0) refuse(`${path} has no tokens`);
  return lines.map((line, i) => {
    const token = column === undefined ? line : line.split(delimiter)[column];
    if (line === "") refuse(`line ${i + 1} of ${path} is blank, so it is unclear whether it takes an id`);
    return (
      token ??
      refuse(`line ${i + 1} of ${path} has no column ${column}, with ${show(delimiter)} between columns`)
    );
  });
}

function textOf(path: string): string {
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    if (error instanceof TypeError) refuse(`${path} is not text in one encoding. Save it as UTF-8`);
    const { code, reason } = fileError(`read ${path}`, error);
    throw cannot("read a vocabulary", `${path}: ${reason}`, { code, cause: error });
  }
}
