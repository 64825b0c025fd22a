/** The image that every contestant classifies, and the check of its answer against Keras's. */
const { readFileSync } = require("node:fs");
const { join } = require("node:path");

const floats = (name) => new Float32Array(new Uint8Array(readFileSync(join(process.argv[2], name))).buffer);

exports.image = floats("image.f32");

exports.check = (scores) => {
  if (!floats("expected.f32").every((score, i) => Math.abs(scores[i] / score - 1) < 1e-3))
    throw new Error("The scores are not those of Keras");
};
