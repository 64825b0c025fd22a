import { TensorFlowError } from "../../../ffi/error.ts";
import { DTYPES } from "../../../meta/dtypes.ts";
import { type MultiWorker, reachingWorkers } from "../../distribute/parallel/multi_worker.ts";
import { compile } from "../../function/compile.ts";
import { raw } from "../../ops/raw.ts";
import { dispose, keep, tidy } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Variable } from "../../variable/variable.ts";
import type { Batches } from "./batches.ts";
import { CompiledStep } from "./compiled_step.ts";
import { ReplicaStep } from "./replica_step.ts";
import type { Batch } from "./rows.ts";
import type { Training } from "./step.ts";
import { sumOverWorkers } from "./strategy.ts";
import { type Report, Trainer } from "./trainer.ts";

/** Trains in step with other processes, each of which has its own batches. */
export class WorkerTrainer extends Trainer {
  override readonly isChief: boolean;
  readonly #workers: MultiWorker;
  readonly #replica = new ReplicaStep(this.training);
  readonly #step = new CompiledStep((batch) => this.#replica.contribution(batch), this.training.task.xla);
  readonly #sum = compile((contribution: Tensor[]) => this.#workers.allReduce(contribution));
  /** The contribution of a worker that has no batch left. */
  #nothing: Tensor[] | undefined;
  #variablesShared = 0;

  constructor(training: Training, workers: MultiWorker) {
    super(training);
    this.#workers = workers;
    this.isChief = workers.rank === 0;
  }

  override begin(finished: number): void {
    const { size, rank } = this.#workers;
    const epochs = this.total(Array.from({ length: size }, (_, i) => (i === rank ? finished : 0)));
    if (epochs.some((epoch) => epoch !== finished))
      throw new TensorFlowError(
        "FAILED_PRECONDITION",
        `Cannot ${this.training.task.attempt}: the workers' checkpoints are of epochs ${epochs.join(", ")}. Give them all the same directory, on storage that they share`,
      );
    this.#shareState();
  }

  override async epoch(batches: Batches, report: Report): Promise<void> {
    const sum = (contribution: Tensor[]) => reachingWorkers(this.#workers, () => this.#sum(contribution));
    const join = (contribution: Tensor[]) => tidy(() => this.#replica.applySum(sum(contribution)));
    await batches.epoch((batch) => report(tidy(() => join(this.#contributionOf(batch)))!));
    if (!this.#nothing) throw this.training.task.error("the dataset has no examples");
    // The epoch is over at the first step to which no worker brings a batch.
    for (let reading = join(this.#nothing); reading; reading = join(this.#nothing)) {
      await report(reading);
      await batches.pause();
    }
    // Moving averages have followed each worker's own batches.
    this.#workers.broadcast(this.#floats().filter(({ trainable }) => !trainable));
  }

  override total(numbers: readonly number[]): readonly number[] {
    return sumOverWorkers(this.#workers, numbers);
  }

  /** A checkpoint has only the chief's variables, so each worker's own go beside them, a row for each. */
  override save(): Record<string, Tensor> {
    const { size, rank } = this.#workers;
    const rows = this.#own().map((variable) =>
      raw.Pack(
        Array.from({ length: size }, (_, i) => (i === rank ? variable.read() : raw.ZerosLike(variable))),
      ),
    );
    return Object.fromEntries(this.#workers.allReduce(rows).map((all, at) => [`workers/${size}/${at}`, all]));
  }

  override load(read: (name: string) => Tensor | undefined): void {
    const { size, rank } = this.#workers;
    for (const [at, variable] of this.#own().entries())
      variable.assign(read(`workers/${size}/${at}`)?.gather(rank) ?? variable);
  }

  #contributionOf(batch: Batch): Tensor[] {
    const contribution = this.#step.call(batch);
    if (this.#nothing) return contribution;
    this.#nothing = keep(contribution.map((part) => raw.ZerosLike(part)));
    if (this.#floats().length === this.#variablesShared) return contribution;
    // The model made variables in its first forward pass.
    this.#shareState();
    return this.#step.call(batch);
  }

  /** What each worker keeps to itself: the random states of layers such as Dropout. */
  #own(): Variable[] {
    return this.training.task.state().filter(({ dtype, name }) => dtype === "int64" && name === "state");
  }

  #floats(): Variable[] {
    return this.training.task.state().filter(({ dtype }) => DTYPES[dtype].kind === "float");
  }

  #shareState(): void {
    const { learner } = this.training;
    const { optimizer } = learner;
    const floats = this.#floats();
    const slots = learner
      .variables()
      .filter((variable) => floats.includes(variable))
      .flatMap((variable) => [...optimizer.createSlots(variable).values()]);
    this.#workers.broadcast([...floats, ...slots, ...optimizer.namedVariables().values()]);
    this.#variablesShared = floats.length;
  }

  override [Symbol.dispose](): void {
    for (const owned of [this.#step, this.#sum, this.#replica]) owned[Symbol.dispose]();
    dispose(this.#nothing);
  }
}
