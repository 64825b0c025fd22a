// A copy of the package, and users' projects that depend on it, all outside the checkout.
import { expect } from "bun:test";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import process from "node:process";
import { ROOT } from "../../support/process.ts";

export const BIN = join(ROOT, "node_modules/.bin");

/** In ms. To prepare a package from git, npm installs its dev dependencies, which include both runtimes. */
export const PATIENCE = 480_000;

/** Without what `npm test` tells its scripts about this checkout, which a user's shell would not have. */
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(npm_(package|lifecycle|command|config_(local_prefix|loglevel))|INIT_CWD)/.test(name),
);

export function attempt(cwd, [program, ...args], env = {}) {
  const PATH = [BIN, process.env.PATH].join(delimiter);
  return spawnSync(program, args, {
    cwd,
    encoding: "utf8",
    timeout: PATIENCE,
    env: { ...Object.fromEntries(inherited), PATH, NO_COLOR: "1", ...env },
  });
}

/** The output of a command that must succeed. */
export function run(cwd, command, env = {}) {
  const { status, stdout, stderr, error } = attempt(cwd, command, env);
  expect(status, `${command.join(" ")}\n${error ?? ""}${stdout}${stderr}`).toBe(0);
  return stdout.trim();
}

/** Whether there is a real Node with npm: `bun run` puts a stand-in on PATH. */
export const hasNpm =
  attempt(ROOT, ["npm", "--version"]).status === 0 &&
  attempt(ROOT, ["node", "-p", "typeof Bun"]).stdout?.trim() === "undefined";

/** Makes a git repository of the working tree as it stands. */
export function copyRepository(to) {
  const files = run(ROOT, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]).split(
    "\0",
  );
  for (const file of files.filter((file) => file && existsSync(join(ROOT, file)))) {
    cpSync(join(ROOT, file), join(to, file));
  }
  const author = [
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.invalid",
    "-c",
    "commit.gpgsign=false",
  ];
  for (const args of [["init"], ["add", "."], [...author, "commit", "-m", "Copy"]]) run(to, ["git", ...args]);
}

export const NPM_INSTALL = ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund"];

/** Packs such a copy with this checkout's tools, and gives the tarball's path. */
export function pack(repository, folder) {
  const modules = join(repository, "node_modules");
  symlinkSync(join(ROOT, "node_modules"), modules);
  const tarball = run(repository, ["npm", "pack", "--silent", "--pack-destination", folder]);
  rmSync(modules);
  return join(folder, tarball);
}

/** Uses the core, gradients, an npm dependency and `runAsync`. */
const PROGRAM = `import * as tf from "tensorflow-ffi";
using x = tf.tensor([[1, 2], [3, 4]]);
const product: tf.Tensor<"float32"> = tf.ops.MatMul(x, x, { transpose_a: true });
const slope = tf.grad((a: tf.Tensor) => a.mul(a).sum())(x);
const total = await tf.compile((a: tf.Tensor) => tf.nn.relu(a).sum()).runAsync(x);
using graph = tf.Graph.from(new TextEncoder().encode('node { name: "n" op: "NoOp" }'));
const example = tf.decodeExample(tf.encodeExample({ size: [1.5] }));
console.log(JSON.stringify([product.toArray(), slope?.toArray(), total.item(), Object.keys(example)]));
// @ts-expect-error: there is no such attr.
export const wrong = () => tf.ops.MatMul(x, x, { transposeA: true });
`;

export const PROGRAM_OUTPUT = '[[[10,14],[14,20]],[[2,4],[6,8]],10,["size"]]';

/** Makes a plain strict project with `main.ts`, and runs the command that adds the package to it. */
export function createProject(folder, install) {
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", noEmit: true };
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name: "user", type: "module" }));
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions, include: ["*.ts"] }));
  writeFileSync(join(folder, "main.ts"), PROGRAM);
  run(folder, install);
}
