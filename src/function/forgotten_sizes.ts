/** Traces in which a size was left unknown for the sake of reuse. A user's code must not see its -1. */
import { invalid } from "../../ffi/error.ts";
import { onUnknownSize } from "../tensor/unknown_sizes.ts";

/** Counts the unknown sizes that code reads while it is traced, and stops it at the first one too many. */
export class SizeReads {
  count = 0;
  readonly #name: string;
  readonly #most: number;

  /** `most` is how many it read before any size was forgotten. */
  constructor(name: string, most = 0) {
    this.#name = name;
    this.#most = most;
  }

  during<T>(callback: () => T): T {
    const result = onUnknownSize(() => {
      this.count++;
      this.#check();
    }, callback);
    this.#check(); // The code may have caught the error.
    return result;
  }

  #check(): void {
    if (this.count <= this.#most) return;
    throw invalid(
      `Cannot trace ${this.#name}: it reads the shape or size of a tensor whose size changes from step to step, and would get -1. Use x.dim(axis), which gives a tensor for such a size`,
    );
  }
}
