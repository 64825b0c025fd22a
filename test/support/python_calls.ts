// Makes the same library calls here and in Python, and compares their results and gradients.
import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import * as tf from "../../mod.ts";
import { scratch } from "./process.ts";
import { difference, mapValues, runPython, tensorFromJson } from "./shared.ts";

const PYTHON = `
import base64, json, os, re, sys
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"
import numpy as np, tensorflow as tf
snake = lambda name: re.sub("[A-Z]", lambda letter: "_" + letter[0].lower(), name)
def read(value, floats):
    if isinstance(value, list): return [read(item, floats) for item in value]
    if not isinstance(value, dict): return value
    x = tf.constant(np.frombuffer(base64.b64decode(value["b64"]), value["dtype"]).reshape(value["shape"]))
    if x.dtype.is_floating: floats.append(x)
    return x
write = lambda x: None if x is None else {"dtype": x.dtype.name, "shape": list(x.shape), "b64": base64.b64encode(np.asarray(tf.convert_to_tensor(x)).tobytes()).decode()}
def run(name, args, options):
    floats = []
    args = read(args, floats)
    options = {snake(key): tf.as_dtype(value) if key == "dtype" else read(value, floats) for key, value in options.items()}
    with tf.GradientTape() as tape:
        tape.watch(floats)
        results = tf.nest.flatten(eval("tf." + snake(name))(*args, **options))
        first = tf.abs(results[0]) if results[0].dtype.is_complex else results[0]
        loss = tf.sin(first) if first.dtype.is_floating else None
    try: gradients = [write(g if g is None else tf.convert_to_tensor(g)) for g in tape.gradient(loss, floats)]
    except Exception: gradients = []
    return {"results": [write(x) for x in results], "gradients": gradients}
def attempt(call):
    try: return run(*call)
    except Exception as error: return {"error": str(error)[:200]}
print(json.dumps([attempt(call) for call in json.load(open(sys.argv[1]))]))
`;

let drawn = 0;

/** A tensor in the corpus's form. Without `values`, floats are from 0 to 1 and integers from 0 to 127. */
export function sample(shape, dtype = "float32", values = undefined) {
  return tf.tidy(() => {
    const unit = tf.randomUniform(shape, { seed: ++drawn });
    const x = values
      ? tf.tensor(values, { dtype, shape })
      : unit.mul(dtype.includes("int") ? 128 : 1).cast(dtype);
    return { dtype, shape, b64: Buffer.from(x.bytes()).toString("base64") };
  });
}

const withTensors = (value, make) =>
  Array.isArray(value)
    ? value.map((item) => withTensors(item, make))
    : value?.b64 === undefined
      ? value
      : make(value);

function outcome([name, args, options], tensors, wantsGradients) {
  const fn = name.split(".").reduce((owner, key) => owner[key], tf);
  const left = [...tensors];
  const fill = (value) => withTensors(value, () => left.shift());
  const floats = tensors.filter((x) => x.dtype.startsWith("float"));
  using tape = new tf.GradientTape();
  tape.watch(floats);
  const results = tape.record(() => [fn(...fill(args), mapValues(options, fill))].flat());
  if (!wantsGradients) return results;
  const loss = tape.record(() =>
    (results[0].dtype.startsWith("complex") ? results[0].abs() : results[0]).sin(),
  );
  return [
    ...results,
    ...tape.gradient(loss, floats).map((gradient, i) => gradient ?? tf.zerosLike(floats[i])),
  ];
}

/** What differs from Python in calls `[name, args, options]`: eagerly, and compiled with every size unknown. */
export function differencesFromPython(given) {
  const calls = given.map(([name, args, options = {}]) => [name, args, options]);
  using dir = scratch();
  writeFileSync(dir.file("calls.json"), JSON.stringify(calls));
  const answers = JSON.parse(runPython(PYTHON, [dir.file("calls.json")]));
  return calls.flatMap((call, i) => {
    const label = JSON.stringify(call, (_, value) =>
      value?.b64 === undefined ? value : `${value.dtype}[${value.shape}]`,
    );
    const { error, results, gradients } = answers[i];
    if (error) return [`${label} fails in Python: ${error}`];
    const run = (...tensors) => outcome(call, tensors, gradients.some(Boolean));
    return ["eager", "compiled"].flatMap((mode) => {
      try {
        return tf.tidy(() => {
          const tensors = [];
          withTensors([call[1], Object.values(call[2])], (json) => tensors.push(tensorFromJson(json)));
          const signature = tensors.map(({ dtype, shape }) => ({ dtype, shape: shape.map(() => null) }));
          using compiled = tf.compile(run, { signature });
          const got = (mode === "eager" ? run : compiled)(...tensors);
          const found = [...results, ...gradients]
            .map((want, k) => want && difference(got[k], want)?.concat(` in output ${k}`))
            .find(Boolean);
          return found ? [`${label}, ${mode}: ${found}`] : [];
        });
      } catch (error) {
        return [`${label}, ${mode}: ${error.message}`];
      }
    });
  });
}
