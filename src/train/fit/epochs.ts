/** The loop of `fit`. */
import type { Batches } from "./batches.ts";
import type { EarlyStopping } from "./early_stopping.ts";
import type { EpochLog } from "./epoch_log.ts";
import type { Evaluation } from "./evaluate.ts";
import { Examples } from "./examples.ts";
import type { Plateau } from "./plateau.ts";
import type { Progress } from "./progress.ts";
import { resume, save } from "./resume.ts";
import type { Source } from "./source.ts";
import type { Training } from "./step.ts";
import { lossOf, type Reading, Totals } from "./totals.ts";
import type { Trainer } from "./trainer.ts";
import type { AnyFitOptions, Epoch } from "./types.ts";

/** What `fit` made of its options. */
interface Run extends Training {
  readonly trainer: Trainer;
  readonly source: Source;
  readonly batches: Batches;
  readonly validation: Evaluation | undefined;
  readonly stopping: EarlyStopping | undefined;
  readonly plateau: Plateau | undefined;
  readonly log: EpochLog | undefined;
  readonly progress: Progress | undefined;
}

export async function runEpochs(run: Run, options: AnyFitOptions): Promise<Epoch<string>[]> {
  const { learner, trainer, source, batches, stopping, plateau, log, progress } = run;
  const { epochs = 1, checkpoint, fastForward = true, onEpoch } = options;
  const { isChief } = trainer;
  const examples = source instanceof Examples ? source : undefined;
  const parts = [learner, trainer, examples, stopping, plateau].filter((part) => part !== undefined);

  const finished = checkpoint === undefined ? 0 : resume(checkpoint, parts);
  trainer.begin(finished);
  // Only the chief's seed is saved, so it is that of all.
  if (examples?.seed) examples.seed = trainer.total(isChief ? examples.seed : [0, 0]);
  if (finished > 0) progress?.say(`Resuming after epoch ${finished}`);
  let isOver = finished >= epochs || stopping?.isDue(finished);
  if (!isOver && (fastForward || examples)) await batches.skip(finished);

  const history: Epoch<string>[] = [];
  for (let epoch = finished + 1; !isOver; epoch++) {
    const { result, isCut } = await runEpoch(run, epoch, options);
    history.push(result);
    stopping?.observe(result);
    plateau?.observe(result);
    log?.write(result);
    // A resumed run would take an epoch that was cut short for a whole one.
    if (checkpoint && !isCut) save(checkpoint, parts, { epoch, isChief });
    progress?.epoch(result);
    const stops = (await onEpoch?.(result)) === "stop" || isCut || stopping?.isDue(epoch);
    // Workers stop together, and none goes on before the checkpoint is written.
    isOver = isTrueOfAny(trainer, stops) || epoch === epochs;
  }
  if (stopping?.isDue(history.at(-1)?.epoch ?? finished))
    progress?.say(`Stopped, as ${stopping.monitored} no longer improves`);
  const best = stopping?.restore();
  if (best !== undefined) progress?.say(`Restored the weights of epoch ${best}, the best`);
  return history;
}

async function runEpoch(run: Run, epoch: number, { onBatch }: AnyFitOptions) {
  const { task, scorer, learner, trainer, batches, validation, plateau, progress } = run;
  const start = performance.now();
  const totals = new Totals(scorer);
  let isCut = false;
  const tell = async (reading: Reading) => {
    const answer = await onBatch!({
      ...new Totals(scorer).add(reading).scores,
      epoch,
      batch: totals.batches,
    });
    isCut ||= answer === "stop";
    return answer;
  };
  await trainer.epoch(batches, (reading) => {
    const loss = lossOf(scorer, reading[0]!);
    if (!Number.isFinite(loss))
      throw task.error(
        `the loss is ${Number.isNaN(loss) ? "NaN" : "infinite"} at step ${totals.batches + 1} of epoch ${epoch}, whose update was not applied. ` +
          "Check the data for NaN, lower the learning rate, or clip the gradients",
      );
    totals.add(reading);
    progress?.step(epoch, totals, batches.length);
    return onBatch && tell(reading);
  });
  const { scores } = totals;
  const validated = (await validation?.run())?.pool((numbers) => trainer.total(numbers));
  const result = {
    epoch,
    ...scores,
    ...(validated && { validation: validated.scores }),
    ...(plateau && { learningRate: learner.optimizer.learningRate }),
    seconds: (performance.now() - start) / 1000,
  } as Epoch<string>;
  return { result, isCut: isTrueOfAny(trainer, isCut) };
}

function isTrueOfAny(workers: Trainer, fact: boolean | undefined): boolean {
  return workers.total([fact ? 1 : 0])[0]! > 0;
}
