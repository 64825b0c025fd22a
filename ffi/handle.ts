/** The one ownership primitive: a counted reference to a native object. */
import { TensorFlowError } from "./error.ts";
import { charge, track, untrack, type Watch } from "./reclaim.ts";
import type { Pointer } from "./runtime/native.ts";

/** What is the same for every native object of one sort. */
export interface Kind {
  /** What an error calls it. */
  readonly name: string;
  free(pointer: Pointer): void;
  /** Counts the live objects of this kind. */
  readonly tally?: { count: number; bytes: number };
}

/** A native object, freed when its last reference goes. */
export class Allocation {
  readonly pointer: Pointer;
  readonly kind: Kind;
  readonly #parent: Allocation | undefined;
  #bytes = 0;
  #references = 0;

  /** `bytes` is the native memory that it holds. It keeps `parent` alive. */
  constructor(pointer: Pointer, kind: Kind, bytes = 0, parent?: Handle) {
    this.pointer = pointer;
    this.kind = kind;
    this.#parent = parent?.allocation.retain();
    if (kind.tally) kind.tally.count++;
    this.resize(bytes);
  }

  resize(bytes: number): void {
    if (this.kind.tally) this.kind.tally.bytes += bytes - this.#bytes;
    charge(bytes - this.#bytes);
    this.#bytes = bytes;
  }

  retain(): this {
    this.#references++;
    return this;
  }

  release(): void {
    if (--this.#references > 0) return;
    this.kind.free(this.pointer);
    if (this.kind.tally) this.kind.tally.count--;
    this.resize(0);
    this.#parent?.release();
  }
}

/** One reference to an allocation. A handle that is dropped without `dispose` is reclaimed. */
export class Handle implements Disposable {
  /** Where `reclaim.ts` keeps this handle: an index while it is young, then a weak record. */
  place: number | Watch = -1;
  readonly #allocation: Allocation;
  #disposed = false;

  constructor(allocation: Allocation) {
    this.#allocation = allocation.retain();
    track(this);
  }

  /** Takes ownership of a pointer. */
  static own(pointer: Pointer, kind: Kind, options: { bytes?: number; parent?: Handle } = {}): Handle {
    return new Handle(new Allocation(pointer, kind, options.bytes, options.parent));
  }

  get disposed(): boolean {
    return this.#disposed;
  }

  /** Throws once this handle is disposed, even if others keep the object alive. */
  get allocation(): Allocation {
    if (this.#disposed) throw this.disposedError(this.#allocation.kind.name);
    return this.#allocation;
  }

  get pointer(): Pointer {
    return this.allocation.pointer;
  }

  /** Another reference to the same object, with a life of its own. */
  share(): Handle {
    return new Handle(this.allocation);
  }

  dispose(): void {
    if (this.#disposed) return;
    this.#disposed = true;
    untrack(this);
    this.#allocation.release();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  protected disposedError(name: string): TensorFlowError {
    return new TensorFlowError("FAILED_PRECONDITION", `Cannot use this ${name}: it has been disposed`);
  }
}
