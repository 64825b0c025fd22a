// The `prepare` script. It writes dist/: the source as JavaScript and declarations, file for file. Deno strips
// no types under node_modules, Node 20 strips none at all, and declarations are far quicker to check.
// Plain JavaScript, because npm runs it with Node.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join, sep } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const ROOT = fs.realpathSync(fileURLToPath(new URL("..", import.meta.url)));
const DIST = join(ROOT, "dist");
const { version, devDependencies } = JSON.parse(fs.readFileSync(join(ROOT, "package.json"), "utf8"));

/** What tsc reads but does not write. */
const COPIED = ["meta/ops.d.ts"];

/** `prepare` also runs in a clone that stays one: when it installs its dependencies, or a project links to it. */
function staysClone() {
  const { env } = process;
  if (env.npm_lifecycle_event !== "prepare" || ["pack", "publish"].includes(env.npm_command)) return false;
  if (fs.realpathSync(env.npm_config_local_prefix ?? env.INIT_CWD ?? ROOT) === ROOT) return true;
  // Bun prepares it in place, and passes on the user agent of an npm script that started it.
  if (ROOT.split(sep).includes("node_modules")) return false;
  // npm prepares a package from git in its cache, and links to any other folder.
  const isNpm = env.npm_config_user_agent?.startsWith("npm/");
  return isNpm && !ROOT.includes("_cacache") && env.npm_config_install_links !== "true";
}

function compile() {
  const local = join(ROOT, "node_modules/typescript/bin/tsc");
  // Bun installs no dev dependencies for a package that it takes from git.
  const [program, ...args] = fs.existsSync(local)
    ? [process.execPath, local]
    : ["bun", "x", "--package", `typescript@${devDependencies.typescript}`, "tsc"];
  const { status, error } = spawnSync(program, [...args, "--project", "tsconfig.build.json"], {
    cwd: ROOT,
    stdio: ["ignore", 2, 2],
  });
  if (status !== 0) throw new Error(`Cannot build dist/: tsc ${error?.message ?? `ended with ${status}`}`);
}

/** tsc renames only what JavaScript imports: not the paths in declarations, `require` or `new URL`. */
function pointAtJavaScript(file) {
  const text = fs.readFileSync(file, "utf8");
  fs.writeFileSync(file, text.replace(/(?<=(?:from |import |\()"\.\.?\/[^"\n]+?)(?:\.d)?\.ts"/g, '.js"'));
}

function prepend(file, line) {
  fs.writeFileSync(file, `${line}\n${fs.readFileSync(file, "utf8")}`);
}

function write(name, text) {
  fs.mkdirSync(join(DIST, name, ".."), { recursive: true });
  fs.writeFileSync(join(DIST, name), text);
}

function build() {
  compile();
  for (const name of COPIED) fs.cpSync(join(ROOT, name), join(DIST, name));
  for (const name of fs.readdirSync(DIST, { recursive: true })) {
    if (/\.[jt]s$/.test(name)) pointAtJavaScript(join(DIST, name));
    // They were checked as source. Without `skipLibCheck`, every user would pay to check them again.
    if (name.endsWith(".d.ts")) prepend(join(DIST, name), "// @ts-nocheck");
  }
  // The types name `Disposable` and its like, whatever the user's own target is.
  prepend(join(DIST, "mod.d.ts"), '/// <reference lib="esnext" />');
  // The source finds these two by their place relative to itself.
  write("package.json", `${JSON.stringify({ version, type: "module" })}\n`);
  write("bin/tfi.js", 'import "../../bin/tfi.js";\n');
}

/** A clone's dist/ only leads to the source, so it cannot go stale. */
function forward() {
  for (const name of ["mod.js", "mod.d.ts"]) write(name, 'export * from "../mod.ts";\n');
}

fs.rmSync(DIST, { recursive: true, force: true });
if (process.argv.includes("--clean") || staysClone()) forward();
else build();
