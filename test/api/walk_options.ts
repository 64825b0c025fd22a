// Gives every public function an option that does not exist, and prints the names of those that do not refuse it.
// It runs in a scratch folder, as a function that ignores the option goes on to do its work.
import * as tf from "../../mod.ts";

const x = () => tf.tensor([[1, 2]]);

function graph() {
  const made = new tf.Graph();
  made.build(() => tf.ops.Neg(tf.placeholder("float32", { name: "a" }), { name: "b" }));
  return made;
}

function model() {
  const inputs = { x: { dtype: "float32", shape: [null] } };
  tf.saveModel("model", { signatures: { serving_default: { inputs, fn: (fed) => ({ y: fed.x.neg() }) } } });
  return tf.loadModel("model");
}

/** Objects whose methods are walked too. */
const INSTANCES = {
  BatchedModel: () => tf.batched(model()),
  Checkpoint: () => new tf.Checkpoint({ v: new tf.Variable(1) }, { directory: "run" }),
  Compiled: () => tf.compile((a) => a),
  Dataset: () => tf.Dataset.range(2),
  GradientTape: () => new tf.GradientTape(),
  Generator: () => new tf.random.Generator(1),
  Graph: graph,
  Model: model,
  MutableTable: () => new tf.lookup.MutableTable("string", "float32", { default: 0 }),
  Operation: () => graph().operation("b"),
  Optimizer: () => new tf.optimizers.SGD(),
  RaggedTensor: () => tf.ragged.constant([[1], []]),
  RecordWriter: () => new tf.RecordWriter("a.tfrecord"),
  Session: () => new tf.Session(graph()),
  SparseTensor: () => tf.sparse.fromDense(x()),
  SummaryWriter: () => new tf.SummaryWriter("logs"),
  Tensor: x,
  Variable: () => new tf.Variable(x()),
};

/** What goes before the options, for a function that reads it first. */
const FILLERS = [
  () => null,
  x,
  () => (a) => a,
  () => "a",
  () => 1,
  () => ({}),
  () => [x()],
  () => Int32Array.of(1),
  graph,
  () => graph().toBytes(),
  model,
];

/** One that has no parameters, such as `dispose`, has nothing for an option to be about. */
const takesNothing = (fn) => /^[^(]*\(\s*\)/.test(`${fn}`);

function* functionsIn(namespace, prefix = "") {
  for (const [key, value] of Object.entries(namespace)) {
    if (typeof value === "object" && value !== tf.ops) yield* functionsIn(value, `${prefix}${key}.`);
    if (typeof value !== "function") continue;
    const isClass = /^class\b/.test(`${value}`);
    if (!isClass && takesNothing(value)) continue;
    yield [prefix + key, isClass ? (...args) => new value(...args) : value];
    for (const name of isClass ? Object.getOwnPropertyNames(value) : [])
      if (typeof value[name] === "function")
        yield [`${prefix}${key}.${name}`, (...args) => value[name](...args)];
  }
}

function* methodsOf(title, make) {
  const builtIn = [Object.prototype, Function.prototype];
  for (let at = Object.getPrototypeOf(make()); !builtIn.includes(at); at = Object.getPrototypeOf(at)) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(at)))
      if (typeof value === "function" && name !== "constructor" && !takesNothing(value))
        yield [`${title}#${name}`, (...args) => make()[name](...args)];
  }
}

async function refuses(call) {
  for (const filler of FILLERS) {
    for (let count = 0; count < (FILLERS.indexOf(filler) < 3 ? 9 : 3); count++) {
      try {
        const result = await call(...Array.from({ length: count }, filler), { noSuchOption: true });
        await result?.next?.();
      } catch (error) {
        if (/(option|attr) "noSuchOption"/.test(error.message)) return true;
      }
    }
  }
  return false;
}

const all = [
  ...functionsIn(tf),
  ...Object.entries(INSTANCES).flatMap(([title, make]) => [...methodsOf(title, make)]),
];
const lax = [];
for (const [name, call] of all) if (!(await refuses(call))) lax.push(name);
console.log(JSON.stringify({ walked: all.length, lax }));
