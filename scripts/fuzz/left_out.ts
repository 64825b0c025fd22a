/** The ops that the sweep does not call, and why. */
import type { OpDef } from "../../meta/op_def.ts";

const REACHES_OUT =
  /DataService|RegisterDataset|Rpc|Collective|Nccl|Send|Recv|TPU|Infeed|Outfeed|^Debug(?!Gradient)|Sql|SummaryDb|Remote|DistributedSave|DTensor|Heartbeat|PyFunc|FileSystemSet|Kafka|Bigtable|BigQuery|Gcs|SparseCore|^Copy(Host)?$/;
const WAITS =
  /^(Ordered)?Map(Peek|Unstage)|^StagePeek$|^Unstage$|^RecordInput$|^(Batch|Unbatch|UnbatchGrad)$/;

export function whyLeftOut(def: OpDef): string | undefined {
  if (REACHES_OUT.test(def.name)) return "reaches other processes, devices or services";
  if (WAITS.test(def.name)) return "waits for another thread by design";
  if ([...def.inputs, ...def.outputs].some((arg) => arg.isRef)) return "exists only in graphs";
  if (def.attrs.some((attr) => attr.type.includes("func") && attr.default === undefined))
    return "takes a function";
  return undefined;
}
