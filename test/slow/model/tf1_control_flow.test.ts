// Loops and branches as Python's TF1 builds them, in a session and out of it.
import { expect, test } from "bun:test";
import * as tf from "../../../mod.ts";
import { scratch } from "../../support/process.ts";
import { hasPython, runPython } from "../../support/shared.ts";

const SOURCE = `
import json, sys, tensorflow.compat.v1 as tf
tf.disable_v2_behavior()

def repeat(n, step, x):
    return tf.while_loop(lambda i, y: i < n, lambda i, y: (i + 1, step(y)), (0, x))[1]

def shared_predicate(x):
    p = x > 0
    a, b = tf.cond(p, lambda: (x * 2, x * x), lambda: (-x, tf.constant(7.0)))
    return tf.cond(p, lambda: a + b, lambda: a * b)

def asserted(x):
    with tf.control_dependencies([tf.debugging.assert_less(x, 100.0)]):
        return x * 3

CASES = {
    "loop": lambda x: repeat(3, lambda y: y * x + 1, x),
    "nested_loops": lambda x: repeat(2, lambda y: repeat(2, lambda z: z + x * y, y), x),
    "nested_branches": lambda x: tf.cond(x > 0, lambda: tf.cond(x > 1, lambda: x * x, lambda: x + 5), lambda: -x),
    "branch_in_loop": lambda x: repeat(4, lambda y: tf.cond(y > 1, lambda: y / 2, lambda: y + x * x), x),
    "loop_in_branch": lambda x: tf.cond(x > 0, lambda: repeat(3, lambda y: y * x, x), lambda: x),
    "shared_predicate": shared_predicate,
    "asserted": asserted,
}
answers = {}
for name, build in CASES.items():
    with tf.Graph().as_default() as graph, tf.Session() as session:
        x = tf.placeholder(tf.float32, [], name="x")
        y = tf.identity(build(x), name="y")
        tf.io.write_graph(graph, sys.argv[1], name + ".pb", as_text=False)
        both = [y, tf.gradients(y, x)[0]]
        answers[name] = [[at, *map(float, session.run(both, {x: at}))] for at in (-2, 0.5, 3)]
print(json.dumps(answers))`;

test.skipIf(!hasPython)(
  "TF1 control flow is traced, with Python's values and gradients",
  () => {
    using dir = scratch();
    for (const [name, points] of Object.entries(JSON.parse(runPython(SOURCE, [dir.path])))) {
      using model = tf.loadModel(dir.file(`${name}.pb`), { outputs: ["y"] });
      const f = (x) => model.run({ x }).y;
      const got = points.map(([at]) => [at, f(at).item(), tf.grad(f)(tf.tensor(at)).item()]);
      expect([name, got]).toEqual([name, points]);
      if (name === "asserted") expect(() => f(200)).toThrow(/Condition x < y/);
    }
  },
  100_000,
);
