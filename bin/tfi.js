#!/bin/sh
//bin/sh -c :; command -v bun >/dev/null && exec bun "$0" "$@"
//bin/sh -c :; command -v deno >/dev/null && exec deno run -A --quiet --no-config --node-modules-dir=manual "$0" "$@"
//bin/sh -c :; command -v node >/dev/null && exec node "$0" "$@"
//bin/sh -c :; echo "Cannot run tfi: none of bun, deno and node is on PATH. Install one of them" >&2; exit 1

// A shebang can name only one runtime. The lines above are comments to JavaScript, and to the shell a script
// that runs this file again on whichever runtime the user has.
import { existsSync, readFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";

const main = new URL("../src/cli/main.ts", import.meta.url);
const built = new URL("../dist/cli.js", import.meta.url);

if (existsSync(built)) {
  await import(built.href);
} else if (process.versions.bun) {
  await import(main.href);
} else if (!process.versions.deno) {
  const loader = new URL("../scripts/register.js", import.meta.url);
  if (existsSync(loader)) {
    await import(loader.href);
    await import(main.href);
  } else {
    console.error(
      "Cannot run tfi: the package was installed with no build. Install it with its scripts allowed",
    );
    process.exitCode = 1;
  }
} else {
  // There is no build, or this is a clone.
  // Deno takes no TypeScript from an npm package. It does run the same files by their path, with no
  // configuration, and must then be told what the dependencies are.
  const { spawnSync } = await import("node:child_process");
  const { dependencies } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
  const imports = Object.entries(dependencies).flatMap(([name, range]) => [
    [name, `npm:${name}@${range}`],
    [`${name}/`, `npm:/${name}@${range}/`],
  ]);
  const map = `data:application/json,${encodeURIComponent(JSON.stringify({ imports: Object.fromEntries(imports) }))}`;
  const args = ["run", "-A", "--quiet", "--no-config", `--import-map=${map}`, fileURLToPath(main)];
  const child = spawnSync(process.execPath, [...args, ...process.argv.slice(2)], { stdio: "inherit" });
  process.exitCode = child.status ?? 1;
}
