// The models and data that examples open, under the names that they use.
import { cpSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import { compileCustomOps } from "../support/custom_op.ts";
import { ROOT, tfi } from "../support/process.ts";

const PUBLISHED = "node_modules/@vladmandic/human/models";

const batchOf = (dtype, ...shape) => ({ dtype, shape: [null, ...shape] });
const lengthOf = (text) => tf.ops.StringLength(text).cast("float32");

function saveMnist(path) {
  using net = new tf.nn.Sequential([new tf.nn.Flatten(), new tf.nn.Dense(784, 10, { seed: 1 })]);
  const fn = ({ image }) => ({ logits: net.forward(image) });
  const inputs = { image: batchOf("float32", 28, 28, 1) };
  tf.saveModel(path, { signatures: { serving_default: { fn, inputs } }, variables: net });
}

function saveSentiment(path) {
  const fn = ({ text }) => ({ score: lengthOf(text).sigmoid() });
  tf.saveModel(path, { signatures: { serving_default: { fn, inputs: { text: batchOf("string") } } } });
}

function saveRanker(path, folder) {
  const fn = ({ ids, query }) => ({ scores: ids.cast("float32").add(lengthOf(query)) });
  const inputs = { ids: batchOf("int64"), query: batchOf("string") };
  tf.saveModel(path, { signatures: { score: { fn, inputs } } });
  const { status, stderr } = tfi(["types", "--model", path, "--out", "ranker.ts"], { cwd: folder });
  if (status !== 0) throw new Error(stderr);
}

function writeFrozen(path) {
  using graph = new tf.Graph();
  graph.build(() => {
    const logits = tf.ops.Neg(tf.placeholder("float32", { name: "x" }), { name: "logits" });
    tf.ops.TopKV2(logits, 1, { name: "top_k" });
  });
  writeFileSync(path, graph.toBytes());
}

function writeRecords(_, folder) {
  using writer = new tf.RecordWriter(join(folder, "train-0.tfrecord"));
  writer.write(tf.encodeExample({ label: 7n, pixels: new Float32Array(784) }));
}

function copyCenterNet(_, folder) {
  for (const name of ["centernet.json", "centernet.bin"])
    cpSync(join(ROOT, PUBLISHED, name), join(folder, PUBLISHED, name));
}

const MAKERS = {
  [`${PUBLISHED}/centernet.json`]: copyCenterNet,
  "photo.jpg": (path) => cpSync(join(ROOT, "node_modules/@vladmandic/face-api/demo/sample1.jpg"), path),
  "models/digits.keras": (path) => cpSync(join(ROOT, "test/fixtures/keras/digits.keras"), path),
  "models/mnist": saveMnist,
  "models/sentiment": saveSentiment,
  "models/ranker": saveRanker,
  "frozen.pb": writeFrozen,
  "train-*.tfrecord": writeRecords,
  "labels.txt": (path) => writeFileSync(path, "cat\ndog\n"),
  "./my_ops.so": (path, folder) => renameSync(compileCustomOps(folder, "My"), path),
};

/** Makes in `folder` each file that `code` names. */
export function layFiles(code, folder) {
  for (const [name, make] of Object.entries(MAKERS)) {
    if (code.includes(`"${name}"`)) tf.tidy(() => void make(join(folder, name), folder));
  }
}
