/** The optional dependencies, which only Node loads. Bundlers do not see them: koffi holds a native addon. */
import process from "node:process";
import { cannot } from "../error.ts";

export function requireOptional<T>(specifier: string): T {
  try {
    return process.getBuiltinModule("node:module").createRequire(import.meta.url)(specifier);
  } catch (cause) {
    const [name] = specifier.match(/^(@[^/]+\/)?[^/]+/)!;
    const reason = `${name} does not load (${(cause as Error).message.split("\n")[0]}). Run \`npm install ${name}\``;
    throw cannot(`run on Node ${process.versions.node}`, reason, { code: "FAILED_PRECONDITION", cause });
  }
}
