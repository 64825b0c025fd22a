// The line of package.json that docs/tfjs.md gives, in users' projects.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT, scratch } from "../../support/process.ts";
import { copyRepository, hasNpm, NPM_INSTALL, PATIENCE, pack, run } from "./projects.ts";

const LINE = JSON.parse(`{${readFileSync(join(ROOT, "docs/tfjs.md"), "utf8").match(/^```json\n(.*)$/m)[1]}}`);
const RUNTIMES = { Bun: ["bun"], Deno: ["deno", "run", "-A"], Node: ["node"] };

const FILES = {
  "package/package.json": JSON.stringify({
    name: "library",
    version: "1.0.0",
    dependencies: { "@tensorflow/tfjs-node": "^4.10.0" },
  }),
  "package/index.js": 'module.exports = require("@tensorflow/tfjs-node");',
  "library.cjs": `const tf = require("library");
    console.log(tf.getBackend(), tf.abs(-2).arraySync(), typeof tf.node.decodeImage);`,
  "core.mjs": `import "tensorflow-ffi/tfjs";
    import * as tf from "@tensorflow/tfjs-core";
    console.log(tf.getBackend(), tf.abs(-2).arraySync());`,
  "train.mjs": `import * as tf from "@tensorflow/tfjs-node";
    import whole, { layers, node, sequential } from "@tensorflow/tfjs-node";
    const model = sequential({ layers: [layers.dense({ units: 1, inputShape: [1] })] });
    model.compile({ optimizer: "sgd", loss: "meanSquaredError" });
    await model.fit(tf.ones([2, 1]), tf.ones([2, 1]), { callbacks: node.tensorBoard("logs") });
    await model.save("file://saved");
    const loaded = await tf.loadLayersModel(tf.io.fileSystem("saved/model.json"));
    console.log(whole.getBackend(), loaded.predict(tf.ones([3, 1])).shape.join());`,
  "published.cjs": `const tf = require("@tensorflow/tfjs-node");
    const api = require("@vladmandic/face-api");
    const { Human } = require("@vladmandic/human");
    (async () => {
      const file = require("node:fs").readFileSync("node_modules/@vladmandic/face-api/demo/sample1.jpg");
      const photo = tf.node.decodeImage(file, 3);
      await api.nets.tinyFaceDetector.loadFromDisk("node_modules/@vladmandic/face-api/model");
      const faces = await api.detectAllFaces(photo, new api.TinyFaceDetectorOptions());
      const human = new Human({ modelBasePath: "file://node_modules/@vladmandic/human/models" });
      const { face } = await human.detect(photo);
      const labels = await (await require("nsfwjs").load()).classify(photo);
      console.log(tf.getBackend(), faces.length, face.length, labels.length);
    })();`,
  ...Object.fromEntries(
    ["types.mts", "types.cts"].map((name) => [
      name,
      `import * as tf from "@tensorflow/tfjs-node";
      import type { TFSavedModel } from "@tensorflow/tfjs-node/dist/saved_model.js";
      export const image: tf.Tensor3D = tf.node.decodePng(new Uint8Array());
      export const model: Promise<TFSavedModel> = tf.node.loadSavedModel("model");
      export const layers: Promise<tf.LayersModel> = tf.loadLayersModel(tf.io.fileSystem("model.json"));
      // @ts-expect-error: it takes bytes.
      tf.node.decodePng("photo.png");`,
    ]),
  ),
};

const dir = scratch();
afterAll(() => dir[Symbol.dispose]());
let tarball = "";
beforeAll(() => {
  copyRepository(dir.file("repository"));
  if (hasNpm) tarball = pack(dir.file("repository"), dir.path);
}, PATIENCE);

/** Installs a project as the manual says. Scripts are off, so that a real tfjs-node could fetch nothing. */
function install(name, command, { dependencies, overrides }) {
  const project = dir.file(name);
  for (const [file, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(project, file)), { recursive: true });
    writeFileSync(join(project, file), text);
  }
  run(project, ["npm", "pack", "--silent", "./package", dir.file("repository/tfjs-node")]);
  const always = { "tensorflow-ffi": `file:${tarball}`, library: "file:library-1.0.0.tgz" };
  const manifest = { dependencies: { ...always, ...dependencies }, overrides };
  writeFileSync(join(project, "package.json"), JSON.stringify(manifest));
  run(project, [...command, "--ignore-scripts"]);
}

const lastLine = (name, command) => run(dir.file(name), command).split("\n").at(-1);

describe.skipIf(!hasNpm)("with the line in npm's dependencies", () => {
  beforeAll(() => {
    install("npm", NPM_INSTALL, { dependencies: LINE });
    for (const name of ["@vladmandic/face-api", "@vladmandic/human", "nsfwjs"])
      cpSync(join(ROOT, "node_modules", name), dir.file("npm/node_modules", name), { recursive: true });
  }, PATIENCE);

  for (const [runtime, command] of Object.entries(RUNTIMES)) {
    test(
      `programs and libraries run under ${runtime}`,
      () => {
        expect(lastLine("npm", [...command, "core.mjs"])).toBe("tensorflow 2");
        expect(lastLine("npm", [...command, "library.cjs"])).toBe("tensorflow 2 function");
        expect(lastLine("npm", [...command, "train.mjs"])).toBe("tensorflow 3,1");
        expect(lastLine("npm", [...command, "published.cjs"])).toBe("tensorflow 3 1 5");
      },
      PATIENCE,
    );
  }

  test("tsc accepts right code and refuses wrong code", () => {
    const flags = ["--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext"];
    expect(run(dir.file("npm"), ["tsc", ...flags, "types.mts", "types.cts"])).toBe("");
  });
});

test.skipIf(!hasNpm)(
  "the line in npm's overrides serves a library",
  () => {
    install("npm-overrides", NPM_INSTALL, { overrides: LINE });
    expect(lastLine("npm-overrides", ["node", "library.cjs"])).toBe("tensorflow 2 function");
  },
  PATIENCE,
);

test.skipIf(!hasNpm)(
  "the line in Bun's overrides serves a program and a library",
  () => {
    install("bun", ["bun", "install"], {
      dependencies: { "@tensorflow/tfjs-node": "^4.22.0" },
      overrides: LINE,
    });
    expect(lastLine("bun", ["bun", "library.cjs"])).toBe("tensorflow 2 function");
    expect(lastLine("bun", ["bun", "train.mjs"])).toBe("tensorflow 3,1");
  },
  PATIENCE,
);
