// Programs that a bundler has made of the installed package, run with no node_modules in reach.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { Buffer, isAscii } from "node:buffer";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as source from "../../../mod.ts";
import { ROOT, scratch } from "../../support/process.ts";
import { attempt, hasNpm, run } from "./projects.ts";

/** Takes a gradient, loads a model, and uses the packages that load lazily. */
const PROGRAM = `import { writeFileSync } from "node:fs";
import * as tf from "tensorflow-ffi";
const x = tf.tensor([1, 2]);
const w = new tf.Variable([3, 4]);
const slope = tf.grad((a) => a.mul(a).sum())(x);
const inputs = { x: { dtype: "float32", shape: [2] } };
tf.saveModel("model", { signatures: { serving_default: { fn: ({ x }) => ({ y: x.mul(w) }), inputs } } });
const { y: scaled } = await tf.loadSavedModel("model").runAsync({ x });
tf.writeNpz("x.npz", { x }, { compress: true });
writeFileSync("x.csv", Buffer.from("caf\\xe9\\n0.5\\n", "latin1"));
const [row] = tf.Dataset.fromCsv("x.csv");
const graph = tf.Graph.from(new TextEncoder().encode('node { name: "n" op: "NoOp" }'));
tf.loadModel(${JSON.stringify(join(ROOT, "test/fixtures/keras/digits.keras"))});
tf.image.read(${JSON.stringify(join(ROOT, "node_modules/@vladmandic/face-api/demo/sample1.jpg"))});
{
  const writer = new tf.RecordWriter("x.gz", { compression: "gzip" });
  writer.write("a").close();
  [...tf.readRecords("x.gz")];
}
const values = [slope, scaled, tf.readNpz("x.npz").x, Object.values(row)[0]].map((tensor) => tensor.toArray());
console.log(JSON.stringify([...values, w.constructor === tf.Variable]));
`;
const OUTPUT = "[[2,4],[3,8],[1,2],0.5,true]";

const FILES = {
  "package.json": '{ "type": "module", "dependencies": { "tensorflow-ffi": "*" } }',
  "main.js": PROGRAM,
  "vite.config.js":
    'export default { ssr: { noExternal: true }, build: { ssr: "main.js", outDir: "Vite" } };',
  "webpack.js": `import webpack from "webpack";
    const output = { path: process.cwd() + "/webpack", module: true, filename: "main.js" };
    const config = { mode: "production", optimization: { minimize: false }, target: "node20", entry: "./main.js", output, experiments: { outputModule: true } };
    webpack(config, (error, stats) => { if (error || stats.hasErrors()) throw error ?? stats.toString(); });`,
};

/** Each writes NAME/main.js. */
const BUNDLERS = {
  esbuild: "esbuild main.js --bundle --platform=node --format=esm --outdir=esbuild",
  deno: "deno bundle --node-modules-dir=manual --output deno/main.js main.js",
  Vite: "vite build",
  webpack: "bun webpack.js",
};

const dir = scratch();
const project = dir.file("project");
const installed = join(project, "node_modules/tensorflow-ffi");
afterAll(() => dir[Symbol.dispose]());

beforeAll(() => {
  mkdirSync(installed, { recursive: true });
  for (const name of readdirSync(join(ROOT, "node_modules")))
    symlinkSync(join(ROOT, "node_modules", name), join(project, "node_modules", name));
  run(ROOT, ["bun", "scripts/build.js", "--bundle", join(installed, "dist")]);
  cpSync(join(ROOT, "package.json"), join(installed, "package.json"));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(project, name), text);
});

for (const [name, command] of Object.entries(BUNDLERS)) {
  test(`a program bundled by ${name} runs under Bun, Deno and Node`, () => {
    run(project, command.split(" "));
    cpSync(join(project, name), dir.file(name), { recursive: true });
    expect(run(dir.file(name), ["bun", "--no-install", "main.js"])).toBe(OUTPUT);
    expect(run(dir.file(name), ["deno", "run", "-A", "main.js"])).toBe(OUTPUT);
    // Node's optional dependencies stay outside the bundle, as koffi holds a native addon.
    if (hasNpm) expect(run(join(project, name), ["node", "main.js"])).toBe(OUTPUT);
  });
}

describe("the package's own bundle", () => {
  test("has the exports of the source, under the same names", async () => {
    const namesIn = (exports) =>
      Object.entries(exports).map(([key, value]) => [key, typeof value === "function" && value.name]);
    const built = await import(join(installed, "dist/mod.js"));
    expect(namesIn(built).sort()).toEqual(namesIn(source).sort());
  });

  test("is ASCII, as Bun reads it untranspiled", () => {
    const scripts = readdirSync(join(installed, "dist")).filter((name) => name.endsWith(".js"));
    const isPlain = (text) => /^(#!.*\n)?\/\/ @bun\n/.test(text) && isAscii(Buffer.from(text));
    expect(scripts.filter((name) => !isPlain(readFileSync(join(installed, "dist", name), "utf8")))).toEqual(
      [],
    );
  });

  test("holds the core once, for all its entries", () => {
    const holdsCore = (name) =>
      readFileSync(join(installed, "dist", name), "utf8").includes("TFE_NewContextOptions");
    expect(readdirSync(join(installed, "dist")).filter(holdsCore)).toEqual(["core.js"]);
  });
});

test("a single-file tool with no library gives advice that its user can follow", () => {
  writeFileSync(join(project, "tool.js"), 'import * as tf from "tensorflow-ffi"; tf.version();');
  run(project, ["bun", "build", "--compile", "tool.js", "--outfile", "tool"]);
  const unset = { LIBTENSORFLOW_PATH: "", CONDA_PREFIX: "", VIRTUAL_ENV: "", PATH: "" };
  const { stderr } = attempt(project, ["./tool"], { ...unset, TFI_CACHE_DIR: dir.file("cache") });
  const advice = stderr.slice(stderr.lastIndexOf("Set LIBTENSORFLOW_PATH")).split("\n")[0];
  expect(advice).toMatch(/pip install tensorflow.*installLibrary/);
});
