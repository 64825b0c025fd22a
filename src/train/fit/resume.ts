/** Saving a run after each epoch, and picking it up again. */
import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { readCheckpoint } from "../../io/checkpoint/reader.ts";
import type { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { Checkpoint, SAVE_WITH } from "../checkpoint/checkpoint.ts";
import { FIT_PREFIX } from "../checkpoint/keys.ts";

/** A part of `fit` with state of its own. Its methods run in a `tidy`, and its names are a stored format. */
export interface Resumable {
  save(): Record<string, Operand>;
  /** `read` gives nothing for a name that was not saved, as by a run with other options. */
  load(read: (name: string) => Tensor | undefined): void;
}

/** Restores the latest save, if there is one, and gives the number of epochs that it had finished. */
export function resume(checkpoint: unknown, parts: readonly Resumable[]): number {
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
  using reader = readCheckpoint(latest);
  const read = (name: string) => (reader.has(FIT_PREFIX + name) ? reader.get(FIT_PREFIX + name) : undefined);
  for (const part of parts) tidy(() => part.load(read));
  return Number(epoch);
}

/** The parts go into the same files as the weights, so that a kill cannot leave one without the other. */
export function save(
  checkpoint: Checkpoint,
  parts: readonly Resumable[],
  { epoch, isChief }: { epoch: number; isChief: boolean },
): void {
  tidy(() => {
    // Every worker asks its parts, as they may collect the others' state.
    const entries = parts.flatMap((part) => Object.entries(part.save()));
    if (isChief)
      checkpoint[SAVE_WITH](
        epoch,
        entries.map(([name, value]) => [FIT_PREFIX + name, value]),
      );
  });
}
