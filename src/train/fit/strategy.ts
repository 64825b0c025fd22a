import { show } from "../../../meta/show.ts";
import { MultiDevice } from "../../distribute/parallel/multi_device.ts";
import { MultiWorker } from "../../distribute/parallel/multi_worker.ts";
import { tensor } from "../../tensor/create.ts";
import { tidy } from "../../tensor/scope.ts";
import type { Task } from "./task.ts";

export function checkStrategy(task: Task, given: unknown): MultiDevice | MultiWorker | undefined {
  if (given === undefined || given instanceof MultiDevice || given instanceof MultiWorker) return given;
  throw task.error(`strategy must be a tf.MultiDevice or a tf.MultiWorker, not ${show(given)}`);
}

export function sumOverWorkers(workers: MultiWorker, numbers: readonly number[]): number[] {
  return tidy(() => [...workers.allReduce(tensor([...numbers], { dtype: "float64" })).data()]);
}
