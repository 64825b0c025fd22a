import { show, showShape } from "../../../meta/show.ts";
import { checkOptions, refuseStray } from "../../base/options.ts";
import { Dataset } from "../../data/dataset.ts";
import { RaggedTensor } from "../../library/composite/ragged_tensor.ts";
import { SparseTensor } from "../../library/composite/sparse_tensor.ts";
import { concat as concatRagged } from "../../library/ragged/stack.ts";
import { concat as concatSparse } from "../../library/sparse/layout.ts";
import { raw } from "../../ops/raw.ts";
import { isComposite } from "../../tensor/composite.ts";
import { asTensor } from "../../tensor/convert.ts";
import { Operand } from "../../tensor/operand.ts";
import { dispose, tidy } from "../../tensor/scope.ts";
import { disposable, leavesOf, mapLeaves, withLeaves } from "../../tensor/structure.ts";
import { Tensor } from "../../tensor/tensor.ts";
import { Batches } from "./batches.ts";
import { CompiledStep } from "./compiled_step.ts";
import { Examples } from "./examples.ts";
import { batchSizeOf, DatasetSource } from "./source.ts";
import { TASK_OPTIONS, Task } from "./task.ts";
import type { PredictOptions, Predictor, Rows } from "./types.ts";

/**
 * A model's outputs for all the examples, computed in batches with `training` false. It takes tensors or arrays,
 * or a dataset of batches. Of a dataset's `[x, y]` it reads `x`.
 *
 * @example
 * ```ts
 * using model = new tf.nn.Dense(3);
 * using outputs = await tf.predict(model, tf.ones([100, 2]), { batchSize: 64 });
 * outputs.shape; // [100, 3]
 * ```
 */
export async function predict<X = Tensor, P = Tensor>(
  model: Predictor<X, P>,
  inputs: Dataset<unknown> | Rows,
  options: PredictOptions = {},
  ...extra: []
): Promise<P & Disposable> {
  const attempt = "predict with a model";
  refuseStray(attempt, [model, inputs, options], extra);
  checkOptions(attempt, options, TASK_OPTIONS);
  const task = new Task(attempt, model, options);
  using source =
    inputs instanceof Dataset
      ? new DatasetSource(task, inputs as never, { ...options, what: "the dataset" })
      : new Examples(task, [inputs], { what: "the input", batchSize: batchSizeOf(task, options) });
  using step = new CompiledStep(function predictionStep([x]) {
    // Eager code may give back a tensor that is not the caller's to free.
    return mapLeaves(task.forward(x, false).output, (leaf) =>
      leaf instanceof Operand ? asTensor(leaf, attempt) : leaf,
    );
  }, task.xla);
  const outputs: unknown[] = [];
  try {
    if (source instanceof Examples && source.length === 0)
      outputs.push(tidy(() => step.call(source.rows(new Int32Array()))));
    else {
      await using batches = new Batches(task, source);
      await batches.epoch((batch) => outputs.push(step.call([Array.isArray(batch) ? batch[0] : batch])));
    }
    const columns = outputs.map((output) => leavesOf(output, isComposite));
    const joinAt = (_: unknown, at: number) =>
      join(
        task,
        columns.map((leaves) => leaves[at]),
      );
    return disposable(tidy(() => withLeaves(outputs[0], columns[0]!.map(joinAt), isComposite))) as never;
  } finally {
    dispose(outputs);
  }
}

/** One output's batches, end to end. Where their other sizes differ, the result is ragged. */
function join(task: Task, pieces: unknown[]): unknown {
  const [first] = pieces;
  if (first === null || first === undefined) return first;
  if (first instanceof RaggedTensor) return concatRagged(pieces as RaggedTensor[]);
  if (first instanceof SparseTensor)
    return concatSparse(0, pieces as SparseTensor[], { expandNonconcatDims: true });
  if (!(first instanceof Tensor)) throw task.error(`it must give tensors, not ${show(first)}`);
  const tensors = pieces as Tensor[];
  const odd = tensors.find(({ rank }) => rank !== first.rank);
  if (odd)
    throw task.error(
      `its outputs of shapes ${showShape(first.shape)} and ${showShape(odd.shape)} cannot be joined`,
    );
  if (first.rank === 0) return raw.Pack(tensors);
  const raggedRank = first.shape.findLastIndex((size, axis) =>
    tensors.some(({ shape }) => shape[axis] !== size),
  );
  if (raggedRank > 0) return concatRagged(tensors.map((x) => RaggedTensor.fromTensor(x, { raggedRank })));
  return tensors.length === 1 ? raw.Identity(first) : raw.ConcatV2(tensors, 0);
}
