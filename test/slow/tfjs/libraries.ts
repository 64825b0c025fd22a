/** Published libraries at work on the current backend, with the models that their packages hold. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);
const tfjs = () => require("@tensorflow/tfjs");
const FACE_API = dirname(require.resolve("@vladmandic/face-api/package.json"));

export const PHOTO = join(FACE_API, "demo/sample1.jpg");
export const PHOTO_SIZE = [427, 640];

/** From a file of the photo's bytes at `PHOTO_SIZE`, as not every backend can decode a JPEG. */
export const photoIn = (path: string) =>
  tfjs().tensor3d(Int32Array.from(readFileSync(path)), [...PHOTO_SIZE, 3], "int32");

/** Finds the faces, and the landmarks, descriptor, expression and age of each. */
export async function faces(detector: "tiny" | "ssd", image: unknown) {
  // This build takes @tensorflow/tfjs, and leaves the choice of backend to the program.
  const api = require("@vladmandic/face-api/dist/face-api.node-wasm.js");
  const finder = detector === "tiny" ? "tinyFaceDetector" : "ssdMobilenetv1";
  for (const net of [finder, "faceLandmark68Net", "faceRecognitionNet", "faceExpressionNet", "ageGenderNet"])
    if (!api.nets[net].isLoaded) await api.nets[net].loadFromDisk(join(FACE_API, "model"));
  const options = detector === "tiny" ? new api.TinyFaceDetectorOptions() : new api.SsdMobilenetv1Options();
  return () =>
    api
      .detectAllFaces(image, options)
      .withFaceLandmarks()
      .withFaceExpressions()
      .withAgeAndGender()
      .withFaceDescriptors()
      .run();
}

export async function labels(name: "MobileNetV2" | "MobileNetV2Mid", image: unknown) {
  // Its CommonJS build takes ten seconds and a gigabyte to load a model.
  const { load } = await import("nsfwjs");
  const model = await load(name, { type: name === "MobileNetV2Mid" ? "graph" : "layers" });
  return () => model.classify(image as never);
}

/** Finds faces with their meshes and descriptors, a pose, and objects. It needs a router for `file://`. */
export async function people(image: unknown) {
  const folder = join(FACE_API, "../human");
  const { Human } = require(join(folder, "dist/human.node-wasm.js"));
  const human = new Human({
    backend: tfjs().getBackend(),
    modelBasePath: `file://${folder}/models`,
    // By default this is a CDN.
    wasmPath: `${dirname(require.resolve("@tensorflow/tfjs-backend-wasm"))}/`,
    cacheSensitivity: 0,
    face: { detector: { maxDetected: 3 } },
    object: { enabled: true },
  });
  await human.load();
  return () => human.detect(image);
}

/** Each call is an epoch of a small convolutional network, which learns whether an image's top half is the brighter. */
export function trainer() {
  const tf = tfjs();
  const seeded = (seed: number) => ({
    kernelInitializer: tf.initializers.randomNormal({ stddev: 0.05, seed }),
  });
  const model = tf.sequential({
    layers: [
      tf.layers.conv2d({
        inputShape: [28, 28, 1],
        filters: 8,
        kernelSize: 3,
        activation: "relu",
        ...seeded(1),
      }),
      tf.layers.maxPooling2d({ poolSize: 2 }),
      tf.layers.flatten(),
      tf.layers.dense({ units: 32, activation: "relu", ...seeded(2) }),
      tf.layers.dense({ units: 2, activation: "softmax", ...seeded(3) }),
    ],
  });
  model.compile({ optimizer: "adam", loss: "categoricalCrossentropy", metrics: ["accuracy"] });
  const x = tf.randomNormal([256, 28, 28, 1], 0, 1, "float32", 4);
  const y = tf.tidy(() => tf.oneHot(x.reshape([256, 2, -1]).mean(2).argMax(1), 2).toFloat());
  return async () =>
    (await model.fit(x, y, { batchSize: 32, shuffle: false, verbose: 0, yieldEvery: "never" })).history;
}
