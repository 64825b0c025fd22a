// The `prepare` script. It writes dist/: the source as a bundle of JavaScript, which starts sooner and which Node
// and Deno can run from node_modules, and as declarations, file for file, which are far quicker to check.
// `--bundle FOLDER` writes only the bundle, and there. Plain JavaScript, because npm runs it with Node.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join, resolve, sep } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { IMPORTED } from "./build_bundle.js";

const ROOT = fs.realpathSync(fileURLToPath(new URL("..", import.meta.url)));
const DIST = join(ROOT, "dist");
const { devDependencies } = JSON.parse(fs.readFileSync(join(ROOT, "package.json"), "utf8"));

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

function runTool(packageName, command, args) {
  const local = join(ROOT, "node_modules/.bin", command);
  // Bun installs no dev dependencies for a package that it takes from git.
  const [program, ...start] = fs.existsSync(local)
    ? [process.execPath, fs.realpathSync(local)]
    : ["bun", "x", "--package", `${packageName}@${devDependencies[packageName]}`, command];
  const { status, error, stdout } = spawnSync(program, [...start, ...args], {
    cwd: ROOT,
    stdio: ["ignore", "pipe", 2],
  });
  if (status === 0) return;
  throw new Error(`Cannot build dist/: ${command} ${error?.message ?? `ended with ${status}\n${stdout}`}`);
}

function bundle(folder) {
  runTool("rolldown", "rolldown", ["--config", "scripts/build_bundle.js", "--dir", folder]);
}

/** tsc does not rename the paths in declarations. */
function pointAtJavaScript(file) {
  const text = fs.readFileSync(file, "utf8");
  fs.writeFileSync(file, text.replace(/(?<=(?:from |import |\()"\.\.?\/[^"\n]+?)(?:\.d)?\.ts"/g, '.js"'));
}

function prepend(file, line) {
  fs.writeFileSync(file, `${line}\n${fs.readFileSync(file, "utf8")}`);
}

const entries = Object.entries(IMPORTED).filter(([, source]) => fs.existsSync(join(ROOT, source)));

function declare() {
  runTool("typescript", "tsc", ["--project", "tsconfig.build.json"]);
  for (const name of COPIED) fs.cpSync(join(ROOT, name), join(DIST, name));
  for (const [name, source] of entries) {
    if (source !== `${name}.ts`)
      fs.writeFileSync(join(DIST, `${name}.d.ts`), `export * from "./${source}";\n`);
  }
  for (const name of fs.readdirSync(DIST, { recursive: true })) {
    if (!name.endsWith(".d.ts")) continue;
    pointAtJavaScript(join(DIST, name));
    // They were checked as source. Without `skipLibCheck`, every user would pay to check them again.
    prepend(join(DIST, name), "// @ts-nocheck");
  }
  // The types name `Disposable` and its like, whatever the user's own target is.
  for (const [name] of entries) prepend(join(DIST, `${name}.d.ts`), '/// <reference lib="esnext" />');
}

/** A clone's dist/ only leads to the source, so it cannot go stale. It is in git, for installs that run no script. */
function forward() {
  for (const [name, source] of entries) {
    for (const ending of ["js", "d.ts"])
      fs.writeFileSync(join(DIST, `${name}.${ending}`), `export * from "../${source}";\n`);
  }
}

const [flag, folder] = process.argv.slice(2);
if (flag === "--bundle") {
  bundle(resolve(folder));
} else {
  fs.rmSync(DIST, { recursive: true, force: true });
  fs.mkdirSync(DIST);
  if (flag === "--clean" || staysClone()) {
    forward();
  } else {
    declare();
    bundle(DIST);
  }
}
