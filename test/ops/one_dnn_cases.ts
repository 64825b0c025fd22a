// Prints the calls whose float32 result differs from that in float64, for which oneDNN has no kernels.
import { decode, encode } from "../../meta/protos/mod.ts";
import * as tf from "../../mod.ts";

const { BatchMatMulV2, Conv2D, Conv3D, DepthwiseConv2dNative, Einsum } = tf.ops;
const einsum = (equation) => (x, y) => Einsum([x, y], { equation });
const valid = (op, strides, more) => (x, y) => op(x, y, { strides, padding: "VALID", ...more });

// biome-ignore format: a table
const PRODUCTS = [
  [einsum("...c,cd->...d"), [2, 7, 6, 4], [4, 3]],
  [einsum("...ij,jk->...ik"), [5, 1, 33, 7], [7, 3]],
  [einsum("a...c,dc->d...a"), [7, 3, 1, 2], [5, 2]],
  [einsum("...c,...cd->...d"), [3, 7, 6, 4], [1, 1, 1, 1, 4, 3]],
  [einsum("...bij,bjk->...bik"), [3, 1, 33, 3], [1, 3, 7]],
  [einsum("...ij,...jk->...ik"), [2, 3, 4, 5], [2, 1, 5, 2]],
  [(x, y) => BatchMatMulV2(x, y), [3, 1, 7, 33], [33, 2]],
  [(x, y) => BatchMatMulV2(x, y, { adj_x: true, adj_y: true }), [5, 2, 5, 7, 1], [1, 1, 1, 3, 7]],
];

// biome-ignore format: a table
const CONVOLUTIONS = [
  [valid(Conv2D, [1, 1, 1, 1]), [2, 2, 5, 3], [3, 3, 3, 4], [2, 0, 3, 4]],
  [valid(Conv2D, [1, 2, 2, 1], { padding: "EXPLICIT", explicit_paddings: [0, 0, 1, 0, 2, 1, 0, 0] }), [1, 1, 5, 3], [3, 3, 3, 4], [1, 0, 3, 4]],
  [valid(Conv2D, [1, 2, 1, 1]), [0, 7, 5, 3], [3, 2, 3, 4], [0, 3, 4, 4]],
  [valid(Conv2D, [1, 2, 1, 1]), [2, 7, 5, 3], [3, 2, 3, 4], [2, 3, 4, 4]],
  [valid(Conv3D, [1, 1, 1, 1, 1]), [1, 3, 1, 3, 2], [2, 2, 2, 2, 3], [1, 2, 0, 2, 3]],
  [valid(DepthwiseConv2dNative, [1, 1, 1, 1]), [2, 4, 1, 3], [2, 2, 3, 2], [2, 3, 0, 6]],
];

const compiled = (shapeOf) => (f, inputs) =>
  tf.compile(f, { signature: inputs.map(({ dtype, shape }) => ({ dtype, shape: shapeOf(shape) })) })(
    ...inputs,
  );
const unknown = (shape) => shape.map(() => null);

/** The graph is built in float64, where nothing is worked around, and only then made one of float32. */
function imported(f, inputs) {
  using wide = new tf.Graph();
  const placeholder = ({ shape }, i) => tf.placeholder("float64", { name: `x${i}`, shape: unknown(shape) });
  wide.build(() => tf.ops.Identity(f(...inputs.map(placeholder)), { name: "y" }));
  const def = decode("GraphDef", wide.toBytes());
  for (const { attr } of def.node) (attr.T ?? attr.dtype).type = 1;
  using graph = new tf.Graph();
  graph.import(encode("GraphDef", def));
  using session = new tf.Session(graph);
  return session.run("y", { x0: inputs[0], x1: inputs[1] });
}

const WAYS = {
  eager: (f, inputs) => f(...inputs),
  compiled: compiled((shape) => shape),
  "with unknown sizes": compiled(unknown),
  "with unknown ranks": compiled(() => null),
};
const withGradients = (f) => (x, y) =>
  tf.ops.ConcatV2(
    [f(x, y), ...gradients(f, x, y)].map((one) => one.flatten()),
    0,
  );

function gradients(f, x, y) {
  using tape = new tf.GradientTape();
  tape.watch([x, y]);
  return tape.gradient(
    tape.record(() => f(x, y).square()),
    [x, y],
  );
}

function check(name, way, f, shapes, shape) {
  tf.tidy(() => {
    const inputs = shapes.map((one, seed) => tf.randomNormal(one, { seed: seed + 1 }).round());
    const got = way(f, inputs);
    const want = shape?.includes(0) ? tf.zeros(shape) : f(...inputs.map((x) => x.cast("float64")));
    const [a, b] = [got, want].map((x) => `${x.shape}: ${[...x.data()].map((value) => value + 0)}`);
    if (a !== b) console.log(name, JSON.stringify(shapes));
  });
}

for (const [f, ...shapes] of PRODUCTS) {
  for (const [name, way] of Object.entries(WAYS)) check(name, way, withGradients(f), shapes);
  check("imported", imported, f, shapes);
}
const { compiled: _, ...OPEN_WAYS } = WAYS; // With all sizes known, a trace refuses a filter that is too large.
const anyBatch = compiled((shape) => shape.map((size) => size || null));
for (const [f, x, filter, shape] of CONVOLUTIONS) {
  const ways = x[0] === 0 ? { ...WAYS, anyBatch } : OPEN_WAYS;
  for (const [name, way] of Object.entries(ways))
    check(name, way, (x, y) => f(x, y).neg(), [x, filter], shape);
}
check("steep", WAYS.compiled, (x) => x.maximum(x.mul(2)).neg(), [[16]]);
const slope = tf.grad((x) => tf.nn.maxPool(x, 2, 2, "VALID").sin().sum());
for (const shape of [
  [0, 4, 4, 1],
  [0, 4, 4, 4, 1],
])
  check("max pool", compiled(unknown), slope, [shape], shape);
try {
  tf.compile((x) => slope(tf.booleanMask(x, x.sum([1, 2, 3]).less(0))))(tf.ones([2, 4, 4, 1]));
} catch (error) {
  if (!error.message.includes("grad has no elements")) throw error;
}
console.log("done");
