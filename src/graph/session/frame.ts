/** The native state of one run: its values, options and metadata. */
import { takeBuffer } from "../../../ffi/buffer.ts";
import { TensorFlowError } from "../../../ffi/error.ts";
import { Slots } from "../../../ffi/memory.ts";
import { native, type Pointer } from "../../../ffi/runtime/native.ts";
import { takeFailure } from "../../../ffi/status.ts";
import { core } from "../../../ffi/symbols/core.ts";
import { host } from "../../../ffi/symbols/tensor.ts";
import { decode } from "../../../meta/protos/mod.ts";
import { tidyMessage } from "../../ops/op_errors.ts";
import { takeHostTensor } from "../../tensor/create.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Inlining, inlineRunOptions, probeRunOptions } from "./inlining.ts";
import type { RunOptions } from "./options.ts";
import type { RunSpec } from "./run_spec.ts";
import { copyHost, feedTensor, isShared } from "./values.ts";

/** Spelt out, because JSR takes no public type that is inferred from a table of symbols. */
// biome-ignore format: one line for each array and its count.
type RunArguments = [
  session: Pointer, options: Pointer,
  feeds: Pointer, inputs: Pointer, feedCount: number,
  fetches: Pointer, outputs: Pointer, fetchCount: number,
  targets: Pointer, targetCount: number,
  metadata: Pointer, status: Pointer,
];

/** `clear` it after each run, however that ended. It can then be used again. */
export class Frame {
  readonly spec: RunSpec;
  readonly inputs: Slots;
  readonly outputs: Slots;
  readonly inlining: Inlining | undefined;
  #fed = 0;
  #options: Pointer = native.NULL;
  #metadata: Pointer = native.NULL;
  #onMetadata: ((bytes: Uint8Array) => void) | undefined;
  #inline = false;

  constructor(spec: RunSpec, inlining?: Inlining) {
    this.inlining = inlining;
    this.spec = spec;
    this.inputs = new Slots(spec.feeds.length);
    this.outputs = new Slots(spec.fetches.length);
  }

  /** Takes references of its own, so the caller may dispose the values during the run. */
  feed(values: readonly unknown[]): void {
    const { feeds } = this.spec;
    for (; this.#fed < feeds.length; this.#fed++)
      this.inputs.setPointer(this.#fed, feedTensor(feeds[this.#fed]!, values[this.#fed]));
  }

  /** `inline` asks for the calling thread, which only a run with no options of its own is given. */
  configure(runOptions: Uint8Array | undefined, onMetadata: RunOptions["onMetadata"], inline: boolean): void {
    const { inlining } = this;
    if (runOptions || onMetadata)
      this.#ask(runOptions, onMetadata && ((bytes) => onMetadata(decode("RunMetadata", bytes))));
    else if (inlining?.wantsProbe()) this.#ask(probeRunOptions(), (bytes) => inlining.examine(bytes));
    else this.#inline = inline;
  }

  #ask(runOptions: Uint8Array | undefined, onMetadata: ((bytes: Uint8Array) => void) | undefined): void {
    if (runOptions?.length) this.#options = core.TF_NewBufferFromString(runOptions, runOptions.length);
    if (onMetadata) this.#metadata = core.TF_NewBuffer();
    this.#onMetadata = onMetadata;
  }

  /** The arguments of `TF_SessionRun`. */
  args(session: Pointer, status: Pointer): RunArguments {
    const { spec } = this;
    // biome-ignore format: one line for each array and its count.
    return [
      session, this.#inline ? inlineRunOptions() : this.#options,
      spec.feedArray.address, this.inputs.address, spec.feeds.length,
      spec.fetchArray.address, this.outputs.address, spec.fetches.length,
      spec.targetArray.address, spec.targetCount,
      this.#metadata, status,
    ];
  }

  /** The results of the run that wrote `status`, which no `tidy` owns. Throws if it failed. */
  take(status: Pointer): Tensor[] {
    const failure = takeFailure(status);
    if (failure)
      throw new TensorFlowError(failure.code, `Cannot run the session: ${tidyMessage(failure.message)}`);
    const results: Tensor[] = [];
    try {
      let output = 0;
      for (const feed of this.spec.echoes)
        results.push(feed < 0 ? this.#takeOutput(output++) : this.#echo(feed));
      if (this.#metadata) this.#reportMetadata();
      return results;
    } catch (error) {
      for (const result of results) result.dispose();
      throw error;
    }
  }

  clear(): void {
    while (this.#fed > 0) host.TF_DeleteTensor(this.inputs.pointer(--this.#fed));
    for (let i = 0; i < this.spec.fetches.length; i++) {
      const output = this.outputs.pointer(i);
      if (!output) continue;
      host.TF_DeleteTensor(output);
      this.outputs.setPointer(i, native.NULL);
    }
    if (this.#options) core.TF_DeleteBuffer(this.#options);
    if (this.#metadata) core.TF_DeleteBuffer(this.#metadata);
    this.#options = this.#metadata = native.NULL;
    this.#onMetadata = undefined;
    this.#inline = false;
  }

  #echo(feed: number): Tensor {
    return takeHostTensor(copyHost(this.inputs.pointer(feed), this.spec.feeds[feed]!.dtype));
  }

  #takeOutput(index: number): Tensor {
    const output = this.outputs.pointer(index);
    // It may be a ref variable's memory, which the next assignment would change in place.
    if (isShared(output)) return takeHostTensor(copyHost(output, this.spec.fetches[index]!.dtype));
    this.outputs.setPointer(index, native.NULL);
    return takeHostTensor(output);
  }

  #reportMetadata(): void {
    const buffer = this.#metadata;
    this.#metadata = native.NULL;
    this.#onMetadata!(takeBuffer(buffer));
  }
}
