/** Collects the ops that run while a profile is taken, and sums them. */

/** One execution of one op. */
export interface ProfileEvent {
  readonly op: string;
  /** Its node's name. An eager op with no name is called by its input shapes: `MatMul([2, 3], [3, 4])`. */
  readonly node: string;
  /** "eager", "session", or the name of the compiled function. */
  readonly source: string;
  /** Milliseconds since the profile began. */
  readonly startMs: number;
  readonly ms: number;
  /** The memory that it allocated; for an eager op, the size of its outputs. */
  readonly bytes: number;
  /** 0 where there is no formula. */
  readonly flops: number;
}

/** The sums over every execution of one kind of op. */
export interface OpProfile {
  readonly op: string;
  readonly calls: number;
  readonly ms: number;
  readonly bytes: number;
  readonly flops: number;
}

/** The sums over every execution of one node. */
export interface NodeProfile extends OpProfile {
  readonly node: string;
  readonly source: string;
}

/** A profile as plain data. */
export interface ProfileData {
  readonly wallMs: number;
  readonly peakBytes: number;
  readonly nodes: readonly NodeProfile[];
  readonly events: readonly ProfileEvent[];
  readonly droppedEvents: number;
}

/** Past this many, events are summed but not kept, so that a long profile's memory is bounded. */
const MOST_EVENTS = 200_000;

/** Sums by a key. */
export class Totals<Row extends OpProfile> {
  readonly #rows = new Map<string, Row>();

  add(key: string, row: Row): void {
    const { calls = 0, ms = 0, bytes = 0, flops = 0 } = this.#rows.get(key) ?? {};
    this.#rows.set(key, {
      ...row,
      calls: calls + row.calls,
      ms: ms + row.ms,
      bytes: bytes + row.bytes,
      flops: flops + row.flops,
    });
  }

  slowestFirst(): Row[] {
    return [...this.#rows.values()].sort((a, b) => b.ms - a.ms);
  }
}

export class Recording {
  readonly #start = performance.now();
  readonly #baseline: number;
  readonly #events: ProfileEvent[] = [];
  readonly #nodes = new Totals<NodeProfile>();
  #dropped = 0;
  #peak = 0;

  /** `baseline` is the native memory in use now. */
  constructor(baseline: number) {
    this.#baseline = baseline;
  }

  /** The events start on the clock of `performance.now`. `bytes` is the most native memory in use meanwhile. */
  add(events: readonly ProfileEvent[], bytes: number): void {
    this.#peak = Math.max(this.#peak, bytes - this.#baseline);
    for (const event of events) {
      const { op, node, source, startMs, ms, bytes, flops } = event;
      this.#nodes.add(`${source}\0${op}\0${node}`, { node, op, source, calls: 1, ms, bytes, flops });
      if (this.#events.length === MOST_EVENTS) this.#dropped++;
      else this.#events.push({ ...event, startMs: Math.max(0, startMs - this.#start) });
    }
  }

  finish(): ProfileData {
    return {
      wallMs: performance.now() - this.#start,
      peakBytes: this.#peak,
      nodes: this.#nodes.slowestFirst(),
      events: this.#events.sort((a, b) => a.startMs - b.startMs),
      droppedEvents: this.#dropped,
    };
  }
}
