/** A project that has the package as npm installs it: the bundle, and not the source. */
import { execFileSync } from "node:child_process";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { OUT, ROOT } from "../harness/launch.ts";

/** Builds the project around a program of this folder, and gives the path of its copy. */
export function installedWith(program: string): string {
  const project = join(OUT, "startup");
  const installed = join(project, "node_modules/tensorflow-ffi");
  rmSync(project, { recursive: true, force: true });
  execFileSync(process.execPath, [join(ROOT, "scripts/build.js"), "--bundle", join(installed, "dist")]);
  cpSync(join(ROOT, "package.json"), join(installed, "package.json"));
  cpSync(new URL(program, import.meta.url), join(project, program));
  // Without these, the runtimes would find the clone's, which map the package's name to its source.
  for (const name of ["deno.json", "tsconfig.json"]) writeFileSync(join(project, name), "{}");
  writeFileSync(
    join(project, "package.json"),
    '{ "type": "module", "dependencies": { "tensorflow-ffi": "*" } }',
  );
  return join(project, program);
}
