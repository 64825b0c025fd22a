/** What stands behind a Dataset: a stage, which keeps alive the stages and functions that it is built on. */
import { Allocation, Handle } from "../../ffi/handle.ts";
import { native } from "../../ffi/runtime/native.ts";
import { currentBuilder } from "../graph/builder.ts";
import { raw } from "../ops/raw.ts";
import { eagerly } from "../ops/state.ts";
import { outsideTidy, tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Blocks } from "./blocks.ts";
import type { Layout } from "./element.ts";
import { NativeReader } from "./native_reader.ts";
import type { Pass, PassObserver, Stream } from "./stream.ts";

/**
 * `Options { autotune_options { enabled: false } }`. Autotuning adds a prefetch, and to take an element from its
 * thread costs more than to slice it out of memory.
 */
const NO_AUTOTUNE = "\x3a\x02\x08\x00";

export interface Stage {
  readonly layout: Layout;
  readonly inputs?: readonly Pipeline[];
  /** Disposed with the stage, or at once if it cannot be made. */
  readonly owns?: readonly Disposable[];
  /** The files that it reads or lists. */
  readonly files?: readonly string[];
  readonly observers?: readonly PassObserver[];
  /** The memory that tf.data keeps for it, so that a dataset that is dropped brings a sweep as a tensor does. */
  readonly bytes?: number;
  /** Makes the tf.data dataset from the handles of the inputs. It is used if they all have one. */
  readonly op?: (...handles: Tensor[]) => Tensor;
  /** Does the same, driven from JS, for a stage that a JS iterable feeds. */
  readonly stream?: (pass: Pass) => Stream;
  /** The elements of `stream`, many at a time, where they come so. */
  readonly blocks?: () => Blocks;
  /** The number of elements of `stream`, from those of the inputs. NaN is unknown. */
  readonly count?: (...counts: number[]) => number;
}

/** It lives for as long as a handle from `hold` does. */
export class Pipeline {
  readonly layout: Layout;
  readonly files: readonly string[];
  /** Its own, and those of the stages before it. */
  readonly observers: readonly PassObserver[];
  readonly blocks: Stage["blocks"];
  /** The tf.data dataset, unless a JS iterable feeds it. */
  readonly handle: Tensor | undefined;
  /** Whether it only moves tensors that are in memory: no stage has a function or a file. */
  readonly #isLight: boolean;
  #untuned: Tensor | undefined;
  readonly #stage: Stage;
  readonly #owned: Disposable[];
  readonly #allocation = new Allocation(native.NULL, { name: "dataset", free: () => this.#free() });
  #reader: NativeReader | undefined;

  constructor(stage: Stage) {
    const { layout, inputs = [], owns = [], files = [], observers = [], op } = stage;
    this.layout = layout;
    this.files =
      inputs.length === 1 && files.length === 0
        ? inputs[0]!.files
        : [...new Set([...files, ...inputs.flatMap((input) => input.files)])];
    this.observers = [...new Set([...inputs.flatMap((input) => input.observers), ...observers])];
    this.blocks = stage.blocks;
    this.#isLight = owns.length + files.length === 0 && inputs.every((input) => input.#isLight);
    this.#stage = stage;
    this.#owned = [...inputs.map((input) => input.hold()), ...owns];
    if (!op || !inputs.every((input) => input.handle)) return;
    try {
      this.handle = building(() => op(...inputs.map((input) => input.handle!)));
      this.#owned.push(this.handle);
      this.#allocation.resize(stage.bytes ?? 0);
    } catch (error) {
      this.#free();
      throw error;
    }
  }

  hold(): Handle {
    return new Handle(this.#allocation);
  }

  /** Starts a pass. The caller holds the pipeline until it has closed the stream. */
  open(pass: Pass): Stream {
    if (!this.handle) return this.#stage.stream!(pass);
    if (this.#isLight && !this.#untuned) {
      const attrs = { ...this.layout.attrs, serialized_options: NO_AUTOTUNE };
      this.#untuned = building(() => raw.OptionsDataset(this.handle, attrs));
      this.#owned.push(this.#untuned);
    }
    return this.reader.read(this.#untuned ?? this.handle, pass);
  }

  /** Reads any tf.data dataset that has this one's elements. */
  get reader(): NativeReader {
    if (!this.#reader) {
      this.#reader = new NativeReader(this);
      this.#owned.push(this.#reader);
    }
    return this.#reader;
  }

  /** The number of elements: Infinity if endless, and NaN if unknown. */
  count(): number {
    if (this.handle) return NativeReader.count(this.handle);
    const { count, inputs = [] } = this.#stage;
    return count?.(...inputs.map((input) => input.count())) ?? Number.NaN;
  }

  #free(): void {
    for (const owned of this.#owned.splice(0).reverse()) owned[Symbol.dispose]();
  }
}

/** Runs the ops that make a stage. No `tidy` owns the result and no tape sees it, but a trace does. */
export function building<T>(make: () => T): T {
  return outsideTidy(() => tidy(currentBuilder() ? make : () => eagerly(make)));
}
