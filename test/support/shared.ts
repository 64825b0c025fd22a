// Right answers from Python TensorFlow: the files beside the checkout, and Python itself.
import { expect } from "bun:test";
import { Buffer } from "node:buffer";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import * as tf from "../../mod.ts";
import { ROOT } from "./process.ts";

export const SHARED = join(ROOT, "../shared");
export const hasShared = existsSync(join(SHARED, "corpus"));
/** The corpus and the generated files hold for this version of the library only. */
export const isReferenceVersion = tf.version() === "2.19.1";

export const PYTHON = process.env.TFI_PYTHON;
export const hasPython = Boolean(PYTHON && existsSync(PYTHON));

/** Runs Python source, and gives what it printed. */
export function runPython(source, args = []) {
  const env = { ...process.env, TF_CPP_MIN_LOG_LEVEL: "3" };
  const run = spawnSync(PYTHON, ["-c", source, ...args], { encoding: "utf8", env, maxBuffer: 1 << 28 });
  if (run.status !== 0) throw new Error(`Python failed:\n${run.stderr}`);
  return run.stdout;
}

export const readJson = (...path) => JSON.parse(readFileSync(join(SHARED, ...path), "utf8"));
export const readLines = (...path) =>
  readFileSync(join(SHARED, ...path), "utf8")
    .trim()
    .split("\n");
export const readCorpus = (file) => readLines("corpus", file).map((line) => JSON.parse(line));

export const fromBase64 = (text) => new Uint8Array(Buffer.from(text, "base64"));

/** A TENSOR of the corpus or the fixtures, or a list of them. */
export function tensorFromJson(json) {
  if (json === null) return null;
  if (Array.isArray(json)) return json.map(tensorFromJson);
  const { dtype, shape } = json;
  if (dtype === "string") return tf.tensor(json.strings.map(fromBase64), { dtype, shape });
  return tf.fromBytes(fromBase64(json.b64), { dtype, shape });
}

function attrFromJson(json) {
  if (Array.isArray(json)) return json.map(attrFromJson);
  if (json === null || typeof json !== "object") return json;
  if ("dtype" in json) return tensorFromJson(json);
  if ("int" in json) return BigInt(json.int);
  if ("b64" in json) return fromBase64(json.b64);
  return { inf: Infinity, "-inf": -Infinity, nan: NaN }[json.float];
}

export const mapValues = (object, convert) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, convert(value, key)]));

/** A corpus case's attrs, as `tf.call` takes them. */
export const attrsFromJson = (attrs) => mapValues(attrs, attrFromJson);

const TOLERANCES = {
  float64: 1e-9,
  complex128: 1e-9,
  float32: 1e-4,
  complex64: 1e-4,
  float16: 1e-2,
  bfloat16: 5e-2,
};

/** The CTC kernels take logarithms in float32 whatever their dtype, and versions of glibc round those differently. */
export const toleranceFor = (op) => (op.startsWith("CTC") ? TOLERANCES.float32 : undefined);

/** How a tensor, or a list, differs from a TENSOR by the corpus's rules. Undefined if it does not. */
export function difference(got, json, tolerance = TOLERANCES[json?.dtype]) {
  if (json === null || got === null)
    return got === json ? undefined : `got ${got}, want ${JSON.stringify(json)}`;
  if (Array.isArray(json)) {
    if (got.length !== json.length) return `got ${got.length} tensors, want ${json.length}`;
    return json.map((item, i) => difference(got[i], item, tolerance)).find(Boolean);
  }
  const [type, wantedType] = [got, json].map(({ dtype, shape }) => `${dtype} [${shape}]`);
  if (type !== wantedType) return `got ${type}, want ${wantedType}`;
  using want = tensorFromJson(json);
  const read = (x) =>
    x.dtype === "string" ? x.byteStrings().map((bytes) => Buffer.from(bytes).toString("hex")) : x.data();
  const [a, b] = [read(got), read(want)];
  const close = (x, y) =>
    Object.is(x, y) ||
    x === y ||
    (tolerance > 0 && Number.isFinite(y) && Math.abs(x - y) <= tolerance * (1 + Math.abs(y)));
  const at = b.findIndex((y, i) => !close(a[i], y));
  return at < 0 ? undefined : `element ${at} is ${a[at]}, want ${b[at]}`;
}

/** Expects a tensor to match a TENSOR. A tolerance of 0 compares floats exactly. */
export function expectTensor(got, json, tolerance) {
  expect(difference(got, json, tolerance)).toBeUndefined();
}

/** Expects a TensorFlowError with this code and a message that matches, and returns it. */
export function expectError(action, code, pattern = /./) {
  try {
    action();
  } catch (error) {
    expect(error).toBeInstanceOf(tf.TensorFlowError);
    expect(error.message).toMatch(pattern);
    expect(error.code).toBe(code);
    return error;
  }
  throw new Error(`Expected ${code}, and nothing was thrown`);
}
