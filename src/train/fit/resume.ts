import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { Checkpoint } from "../checkpoint/checkpoint.ts";

/** Restores the latest save, if there is one, and gives the number of epochs that it had finished. */
export function resume(checkpoint: unknown): number {
  if (!(checkpoint instanceof Checkpoint))
    throw invalid(`Cannot fit a model: checkpoint must be a tf.Checkpoint, not ${show(checkpoint)}`);
  const { latest } = checkpoint;
  if (latest === undefined) return 0;
  const epoch = /-(\d+)$/.exec(latest)?.[1];
  if (epoch === undefined)
    throw invalid(
      `Cannot resume from ${latest}: its name does not end in an epoch's number. Use another directory`,
    );
  checkpoint.restore(latest);
  return Number(epoch);
}
