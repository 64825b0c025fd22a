import { expect, test } from "bun:test";
import * as tf from "../../../../mod.ts";
import { ramp, testByDifferences } from "../../../support/gradients.ts";

const { ops } = tf;
const FLOAT = { dtype: "float64" };
const array = (size, attrs) => ops.TensorArrayV3(size, { ...FLOAT, clear_after_read: false, ...attrs });

function writeAndRead(x, y) {
  const [handle, start] = array(0, { dynamic_size: true });
  const first = ops.TensorArrayWriteV3(handle, 0, x, start);
  const early = ops.TensorArrayReadV3(handle, 0, first, FLOAT);
  const flow = ops.TensorArrayWriteV3(handle, 2, y, ops.TensorArrayWriteV3(handle, 1, early.square(), first));
  return [early, ...[0, 1, 1].map((i) => ops.TensorArrayReadV3(handle, i, flow, FLOAT))];
}

testByDifferences({
  "TensorArrayWriteV3, read twice or never": { inputs: () => [ramp(2), ramp(3)], f: writeAndRead, order: 2 },
  "TensorArrayScatterV3 and a gather with repeats": {
    inputs: () => [ramp(3, 2)],
    f: (x) => {
      const [handle, flow] = array(4);
      return ops.TensorArrayGatherV3(
        handle,
        [3, 0, 3],
        ops.TensorArrayScatterV3(handle, [3, 1, 0], x, flow),
        FLOAT,
      );
    },
    order: 2,
  },
  "TensorArraySplitV3, read in part and joined": {
    inputs: () => [ramp(4, 2)],
    f: (x) => {
      const [handle, start] = array(2);
      const flow = ops.TensorArraySplitV3(handle, x, [1, 3], start);
      return [ops.TensorArrayReadV3(handle, 1, flow, FLOAT), ops.TensorArrayConcatV3(handle, flow, FLOAT)[0]];
    },
    order: 2,
  },
  "Enter and Exit": {
    inputs: () => [ramp(2)],
    f: (x) => ops.Exit(ops.NextIteration(ops.Enter(x, { frame_name: "frame" }))),
  },
  "Switch, run eagerly": { inputs: () => [ramp(2)], f: (x) => ops.Merge([ops.Switch(x, true)[1].exp()])[0] },
});

test("a TensorArray is differentiated inside a compiled function, more than once", () => {
  const loss = (x) => ops.AddN(writeAndRead(x, x)).sum();
  using compiled = tf.compile(loss);
  tf.tidy(() => {
    const x = tf.tensor([1, 2], FLOAT);
    for (const f of [loss, compiled]) {
      using tape = new tf.GradientTape({ persistent: true });
      tape.watch(x);
      const y = tape.record(() => f(x));
      for (const _ of [1, 2]) expect(tape.gradient(y, x).toArray()).toEqual([6, 10]);
    }
  });
});

test("the gradient goes through the side of a Switch that was taken", () => {
  const slope = (branches) =>
    tf.compile((x, pred) => tf.grad((x) => ops.Merge(branches(...ops.Switch(x, pred), pred))[0])(x));
  using both = slope((no, yes) => [no.neg(), yes.square()]);
  using one = slope((_, yes, pred) => [ops.Switch(7, pred, { T: "float32" })[0], yes.square()]);
  const slopes = (f) => tf.tidy(() => [false, true].map((pred) => f(tf.tensor(3), tf.tensor(pred)).item()));
  expect([slopes(both), slopes(one)]).toEqual([
    [-1, 6],
    [0, 6],
  ]);
});

test("an old graph's TensorArrays and references have gradients", () => {
  using graph = new tf.Graph();
  const dtype = "float32";
  const [assign, ...slopes] = graph.build(() => {
    const ref = ops.VariableV2({ dtype, shape: [2] });
    const assign = ops.Assign(ref, [1, 2]);
    const slope = (f) => {
      using tape = new tf.GradientTape();
      tape.watch(ref);
      return tape.gradient(
        tape.record(() => f(ref).square().sum()),
        ref,
      );
    };
    const fresh = () => ops.TensorArrayV2(2, { dtype });
    const through = (write, read) => (x) => {
      const handle = fresh();
      return read(handle, write(handle, x));
    };
    return [
      assign,
      slope((x) => ops.DebugGradientRefIdentity(ops.RefIdentity(x))),
      slope((x) => ops.RefMerge([...ops.RefSwitch(x, true)])[0]),
      slope((x) => ops.RefExit(ops.RefNextIteration(ops.RefEnter(x, { frame_name: "frame" })))),
      slope(
        through(
          (h, x) => ops.TensorArrayWriteV2(h, 1, x, 0),
          (h, flow) => ops.TensorArrayReadV2(h, 1, flow, { dtype }),
        ),
      ),
      slope(
        through(
          (h, x) => ops.TensorArrayScatterV2(h, [1, 0], x, 0),
          (h, flow) => ops.TensorArrayGatherV2(h, [0, 1], flow, { dtype }),
        ),
      ),
      slope(
        through(
          (h, x) => ops.TensorArraySplitV2(h, x, [1, 1], 0),
          (h, flow) => ops.TensorArrayConcatV2(h, flow, { dtype })[0],
        ),
      ),
    ];
  });
  using session = new tf.Session(graph);
  session.run(assign).dispose();
  using got = session.run(slopes);
  expect(got.map((x) => x.toArray())).toEqual(slopes.map(() => [2, 4]));
});
