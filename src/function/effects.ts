/** Keeps a trace's side effects in program order. */
import { currentDevice } from "../context/devices.ts";
import { seedEpoch } from "../context/random_seed.ts";
import type { Operation } from "../graph/operation.ts";
import { MINDS_EMPTY_BATCH } from "../ops/one_dnn/mod.ts";
import type { Call } from "../ops/plan.ts";

/** They only look at state, so they need no order among themselves, and need not run if nothing uses them. */
const READS =
  /^(ReadVariableOp|ResourceGather(Nd)?|VariableShape|VarIsInitializedOp|LookupTable(Find|Size|Export)V2|VarHandleOp)$/;

/** Each waits for its peers on other devices, so it is chained only to the collectives of its own. */
const COLLECTIVES = /^Collective/;

function isRandom({ def, attrs }: Call): boolean {
  return def.isStateful && "seed" in attrs && "seed2" in attrs;
}

export class Effects {
  /** The nodes that must run even if no result needs them. */
  readonly required: Operation[] = [];
  drawsRandom = false;
  /** Whether a random op has a seed, its own or the global one. */
  isSeeded = false;
  hasCollective = false;
  mindsEmptyBatch = false;
  #lastWrite: Operation[] = [];
  #readsSince: Operation[] = [];
  readonly #lastCollective = new Map<string, Operation[]>();

  /** Takes on what is true of a program that this one runs. */
  include(inner: Effects): void {
    this.drawsRandom ||= inner.drawsRandom;
    this.isSeeded ||= inner.isSeeded;
    this.hasCollective ||= inner.hasCollective;
    this.mindsEmptyBatch ||= inner.mindsEmptyBatch;
  }

  /** Adds a call's node, after the nodes that `add` is given. */
  order(call: Call, add: (after: readonly Operation[]) => Operation): Operation {
    const { name, isStateful } = call.def;
    this.mindsEmptyBatch ||= MINDS_EMPTY_BATCH.has(name);
    if (!isStateful) return add([]);
    if (isRandom(call)) {
      this.drawsRandom = true;
      this.isSeeded ||= seedEpoch() !== 0 || call.attrs.seed !== 0 || call.attrs.seed2 !== 0;
      return add([]);
    }
    if (READS.test(name)) {
      const read = add(this.#lastWrite);
      this.#readsSince.push(read);
      return read;
    }
    if (COLLECTIVES.test(name)) {
      const collective = add(this.#lastCollective.get(currentDevice()) ?? []);
      this.#lastCollective.set(currentDevice(), [collective]);
      this.required.push(collective);
      this.hasCollective = true;
      return collective;
    }
    const write = add([...this.#lastWrite, ...this.#readsSince]);
    this.required.push(write);
    [this.#lastWrite, this.#readsSince] = [[write], []];
    return write;
  }
}
