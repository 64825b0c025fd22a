import { expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { commandFor, MOD_URL, scratch } from "../support/process.ts";
import { expectError, hasPython, runPython } from "../support/shared.ts";

const VALUE = "/.ATTRIBUTES/VARIABLE_VALUE";
const variable = (value, dtype) => new tf.Variable(value, { dtype });
const names = (prefixes) => prefixes.map((prefix) => basename(prefix));

function setUp(directory, optimizer = new tf.optimizers.Adam({ learningRate: 0.1 })) {
  const [kernel, half] = [variable([1, 2]), variable([3], "float16")];
  const model = { namedVariables: () => new Map([["dense/kernel", kernel]]) };
  const loss = () => kernel.square().sum().add(half.cast("float32").square().sum());
  const step = tf.compile(() => optimizer.minimize(loss));
  const checkpoint = new tf.Checkpoint({ model, optimizer, extra: [{ "a.b/c": half }] }, { directory });
  const train = (steps) => {
    for (let i = 0; i < steps; i++) step().dispose();
    return [...kernel.data(), half.item(), optimizer.step.item()];
  };
  return { kernel, optimizer, checkpoint, train };
}

test("the keys are TensorFlow's, and do not change", () => {
  using dir = scratch();
  const { checkpoint, train } = setUp(dir.path);
  train(1);
  using reader = tf.readCheckpoint(checkpoint.save());
  expect(reader.list().map(({ name, dtype }) => `${name} ${dtype}`)).toEqual([
    "_CHECKPOINTABLE_OBJECT_GRAPH string",
    `extra/0/a..b.Sc${VALUE} float16`,
    `extra/0/a..b.Sc/.OPTIMIZER_SLOT/optimizer/m${VALUE} float32`,
    `extra/0/a..b.Sc/.OPTIMIZER_SLOT/optimizer/master${VALUE} float32`,
    `extra/0/a..b.Sc/.OPTIMIZER_SLOT/optimizer/v${VALUE} float32`,
    `model/dense/kernel${VALUE} float32`,
    `model/dense/kernel/.OPTIMIZER_SLOT/optimizer/m${VALUE} float32`,
    `model/dense/kernel/.OPTIMIZER_SLOT/optimizer/v${VALUE} float32`,
    `optimizer/learning_rate${VALUE} float64`,
    `optimizer/step${VALUE} int64`,
    `save_counter${VALUE} int64`,
  ]);
  const { SGD, RMSProp, Adagrad } = tf.optimizers;
  const others = [new SGD({ momentum: 0.5 }), new RMSProp({ centered: true }), new Adagrad()];
  expect(others.map(({ slotNames }) => slotNames.join())).toEqual([
    "momentum",
    "mg,rms,momentum",
    "accumulator",
  ]);
});

test("stopping and resuming gives the same weights as not stopping", () => {
  const { SGD, Adam, AdamW, RMSProp, Adagrad, schedules } = tf.optimizers;
  const learningRate = schedules.cosine(0.1, { warmupSteps: 2, decaySteps: 9 });
  for (const Kind of [SGD, Adam, AdamW, RMSProp, Adagrad]) {
    using dir = scratch();
    const first = setUp(dir.path, new Kind({ learningRate }));
    first.train(4);
    const path = first.checkpoint.save();
    const second = setUp(dir.path, new Kind({ learningRate }));
    expect(second.checkpoint.restore()).toEqual({ path, skipped: [], unused: [] });
    expect(second.train(4)).toEqual(first.train(4));
  }
});

test("going back to before the first step resets the slots of a compiled step", () => {
  using dir = scratch();
  const { checkpoint, train } = setUp(dir.path);
  checkpoint.save();
  const once = train(3);
  checkpoint.restore();
  expect(train(3)).toEqual(once);
});

test("an empty folder gives null, and a path with no checkpoint is an error", () => {
  using dir = scratch();
  for (const directory of [dir.path, dir.file("new")]) {
    const { checkpoint } = setUp(directory);
    expect([checkpoint.restore(), checkpoint.latest, checkpoint.all]).toEqual([null, undefined, []]);
    expectError(() => checkpoint.restore(directory), "NOT_FOUND");
  }
});

test("keeps the last N across instances, and deletes nothing that it did not list", () => {
  using dir = scratch();
  const open = () => new tf.Checkpoint({ w: variable(1) }, { directory: dir.path, keep: 2 });
  tf.writeCheckpoint(dir.file("ckpt-1"), { mine: 1 });
  writeFileSync(dir.file("ckpt-2.notes"), "mine");
  expect(
    names([open().save(), open().save(), open().save(20), open().save(variable(20n)), open().save()]),
  ).toEqual(["ckpt-2", "ckpt-3", "ckpt-20", "ckpt-20", "ckpt-21"]);
  expect(names(open().all)).toEqual(["ckpt-20", "ckpt-21"]);
  expect(
    readdirSync(dir.path)
      .filter((name) => !/^ckpt-2[01]\./.test(name))
      .sort(),
  ).toEqual(["checkpoint", "ckpt-1.data-00000-of-00001", "ckpt-1.index", "ckpt-2.notes"]);
  open().save(5);
  expect(basename(open().latest)).toBe("ckpt-5");
  rmSync(dir.file("checkpoint"));
  expect(basename(open().latest)).toBe("ckpt-21");
});

test("a list that names another folder's checkpoint does not get it deleted", () => {
  using dir = scratch();
  const theirs = new tf.Checkpoint({ w: variable(1) }, { directory: dir.file("other") }).save(9);
  writeFileSync(dir.file("checkpoint"), 'model_checkpoint_path: "other/ckpt-9"\n');
  new tf.Checkpoint({ w: variable(2) }, { directory: dir.path, keep: 1 }).save();
  expect(tf.readCheckpoint(theirs).get(`w${VALUE}`).item()).toBe(1);
});

test("every mismatch is in one error, nothing changes, and partial restores the rest", () => {
  using dir = scratch();
  const saved = { good: variable(1), shape: variable([1, 2]), dtype: variable(1), old: variable(1) };
  const path = new tf.Checkpoint(saved, { directory: dir.path }).save();
  const good = variable(0);
  const checkpoint = new tf.Checkpoint({
    good,
    shape: variable([0]),
    dtype: variable(0n),
    absent: variable(0),
  });
  const all =
    /"shape" is float32 \[1\] here, and float32 \[2\].*"dtype" is int64.*"absent" is missing.*"old"/s;
  expectError(() => checkpoint.restore(path), "INVALID_ARGUMENT", all);
  expect(good.item()).toBe(0);
  const skipped = ["shape", "dtype", "absent"];
  expect(checkpoint.restore(path, { partial: true })).toEqual({ path, skipped, unused: ["old"] });
  expect(good.item()).toBe(1);
  const stranger = new tf.Checkpoint({ other: good });
  expectError(() => stranger.restore(path, { partial: true }), "INVALID_ARGUMENT", /No variable matches/);
});

test("another kind of optimizer is refused, and gets no slots", () => {
  using dir = scratch();
  const first = setUp(dir.path, new tf.optimizers.RMSProp());
  first.train(1);
  first.checkpoint.save();
  const { checkpoint, optimizer, kernel } = setUp(dir.path, new tf.optimizers.SGD({ momentum: 0.9 }));
  expectError(() => checkpoint.restore(), "INVALID_ARGUMENT", /rms" is a slot of another kind/);
  expect(optimizer.slotsOf(kernel)).toBeUndefined();
});

test("a damaged value changes no variable", () => {
  using dir = scratch();
  const [a, z] = [variable(1), variable(12345)];
  const checkpoint = new tf.Checkpoint({ a, z }, { directory: dir.path });
  const data = `${checkpoint.save()}.data-00000-of-00001`;
  const bytes = readFileSync(data);
  bytes[bytes.indexOf(new Uint8Array(Float32Array.of(12345).buffer))] ^= 1;
  writeFileSync(data, bytes);
  a.assign(7);
  expectError(() => checkpoint.restore(), "DATA_LOSS", /damaged/);
  expect(a.item()).toBe(7);
});

test("a shared variable is stored once, and restored by either path", () => {
  using dir = scratch();
  const tied = variable(5);
  const path = new tf.Checkpoint({ input: tied, output: [tied] }, { directory: dir.path }).save();
  const fresh = variable(0);
  expect(new tf.Checkpoint({ output: [fresh] }).restore(path).unused).toEqual([]);
  expect(fresh.item()).toBe(5);
});

test("saving and restoring leak nothing", () => {
  using dir = scratch();
  const { checkpoint, train } = setUp(dir.path);
  train(1);
  const before = settledMemory().tensors;
  checkpoint.restore(checkpoint.save());
  expect(tf.memory().tensors).toBe(before);
});

test("what could not be saved or restored is refused", () => {
  using dir = scratch();
  const w = variable(1);
  const loop = { w };
  loop.again = loop;
  const refuses = (action, pattern) => expectError(action, "INVALID_ARGUMENT", pattern);
  refuses(() => new tf.Checkpoint({ w, state: { epoch: 3 } }), /"state\/epoch" is 3.*tf.Variable/);
  refuses(() => new tf.Checkpoint({ w: tf.tensor(1) }), /tf.Variable/);
  refuses(() => new tf.Checkpoint(loop), /contains itself/);
  refuses(() => new tf.Checkpoint({ save_counter: w }), /keeps for itself/);
  refuses(() => new tf.Checkpoint({ w }, { keep: 0 }), /keep/);
  refuses(() => new tf.Checkpoint({ w }).save(), /no directory/);
  refuses(() => new tf.Checkpoint({}, { directory: dir.path }).save(), /no variables/);
  const checkpoint = new tf.Checkpoint({ w }, { directory: dir.path });
  refuses(() => checkpoint.save(1.5), /its number/);
  expectError(() => tf.compile(() => void checkpoint.save())(), "FAILED_PRECONDITION", /while tracing/);
});

test("a process killed while it saves leaves a whole checkpoint", async () => {
  using dir = scratch();
  const SIZE = 1 << 19;
  const script = `import * as tf from ${JSON.stringify(MOD_URL)};
    const [step, big] = [new tf.Variable(0), new tf.Variable(new Float32Array(${SIZE}))];
    const checkpoint = new tf.Checkpoint({ step, big }, { directory: ${JSON.stringify(dir.file("run"))}, keep: 1 });
    checkpoint.restore();
    for (let i = 0; i < 5000; i++) {
      step.assignAdd(1);
      tf.tidy(() => void big.assign(big.add(1)));
      checkpoint.save(i % 3 === 0 ? undefined : 1);
      if (i === 0) console.log("saved");
    }`;
  writeFileSync(dir.file("save.ts"), script);
  const [step, big] = [variable(0), variable(new Float32Array(SIZE))];
  const checkpoint = new tf.Checkpoint({ step, big }, { directory: dir.file("run") });
  for (const delay of [3, 17, 41, 70]) {
    const before = step.item();
    const [command, ...args] = commandFor(dir.file("save.ts"));
    const child = spawn(command, args, { stdio: ["ignore", "pipe", "inherit"] });
    child.stdout.once("data", () => setTimeout(() => child.kill("SIGKILL"), delay));
    expect((await once(child, "close"))[1]).toBe("SIGKILL");
    checkpoint.restore();
    expect(step.item()).toBeGreaterThan(before);
    expect([big.min().item(), big.max().item()]).toEqual([step.item(), step.item()]);
  }
}, 120_000);

test.skipIf(!hasPython)(
  "Python finds and restores it, slots too, and its own are restored here",
  () => {
    using dir = scratch();
    const { checkpoint, optimizer, kernel, train } = setUp(dir.path);
    const state = train(2);
    checkpoint.save();
    const python = `
import json, sys, tensorflow as tf
kernel, half = tf.Variable([0.0, 0.0]), tf.Variable([0], dtype=tf.float16)
model = tf.Module(); model.dense = tf.Module(); model.dense.kernel = kernel
optimizer = tf.compat.v1.train.AdamOptimizer()
checkpoint = tf.train.Checkpoint(model=model, extra=[{"a.b/c": half}])
checkpoint.restore(tf.train.latest_checkpoint(sys.argv[1])).expect_partial().assert_existing_objects_matched()
tf.train.Checkpoint(model=model, optimizer=optimizer).restore(tf.train.latest_checkpoint(sys.argv[1])).expect_partial()
print(json.dumps([kernel.numpy().tolist() + half.numpy().tolist(), optimizer.get_slot(kernel, "m").numpy().tolist()]))
kernel.assign([8, 9])
tf.train.CheckpointManager(checkpoint, sys.argv[1], 3).save()`;
    const slot = optimizer.slotsOf(kernel).get("m").toArray();
    expect(JSON.parse(runPython(python, [dir.path]))).toEqual([state.slice(0, 3), slot]);
    expect(basename(checkpoint.latest)).toBe("ckpt-2");
    expect(checkpoint.restore({ partial: true }).skipped).toEqual([
      "optimizer/step",
      "optimizer/learning_rate",
    ]);
    expect(kernel.toArray()).toEqual([8, 9]);
  },
  120_000,
);

test.skipIf(!hasPython)(
  "Python's CheckpointManager keeps the saves made here on its list, and retires the oldest",
  () => {
    using dir = scratch();
    const { checkpoint } = setUp(dir.path);
    for (let i = 0; i < 3; i++) checkpoint.save();
    const python = `
import sys, tensorflow as tf
tf.train.CheckpointManager(tf.train.Checkpoint(x=tf.Variable(1)), sys.argv[1], 3).save(4)`;
    runPython(python, [dir.path]);
    expect(names(checkpoint.all)).toEqual(["ckpt-2", "ckpt-3", "ckpt-4"]);
    expect(readdirSync(dir.path)).not.toContain("ckpt-1.index");
  },
  120_000,
);

test("a module resumes with its moving averages, and a loaded model with its weights", () => {
  using dir = scratch();
  const start = (seed) => {
    const model = new tf.nn.Sequential([new tf.nn.Dense(2, 3, { seed }), new tf.nn.BatchNorm(3)]);
    const optimizer = new tf.optimizers.Adam({ learningRate: 0.1 });
    const loss = () =>
      model
        .forward(
          tf.tensor([
            [1, 2],
            [5, 3],
          ]),
          { training: true },
        )
        .sub(1)
        .square()
        .mean();
    const train = () => {
      optimizer.minimize(loss, model).dispose();
      return model.variables.map((v) => v.toArray());
    };
    return { train, checkpoint: new tf.Checkpoint({ model, optimizer }, { directory: dir.file("run") }) };
  };
  const [first, second] = [start(1), start(2)];
  first.train();
  second.checkpoint.restore(first.checkpoint.save());
  expect(second.train()).toEqual(first.train());

  const w = variable([2]);
  const inputs = { x: { dtype: "float32", shape: [1] } };
  tf.saveModel(dir.file("model"), {
    signatures: { serving_default: { fn: ({ x }) => ({ y: x.mul(w) }), inputs } },
  });
  using tuned = tf.loadSavedModel(dir.file("model"));
  using fresh = tf.loadSavedModel(dir.file("model"));
  tuned.variables[0].assign([7]);
  new tf.Checkpoint({ model: fresh }).restore(
    new tf.Checkpoint({ model: tuned }, { directory: dir.path }).save(),
  );
  expect(fresh.run({ x: [3] }).y.toArray()).toEqual([21]);
});
