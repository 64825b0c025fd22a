import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { writeFileAtomic } from "../../base/atomic.ts";
import { chromeTrace } from "./chrome_trace.ts";
import { summary, tables } from "./format.ts";
import {
  type NodeProfile,
  type OpProfile,
  type ProfileData,
  type ProfileEvent,
  Totals,
} from "./recording.ts";

const INSPECT: unique symbol = Symbol.for("nodejs.util.inspect.custom");
const ROWS_SHOWN = 15;

/** What `profile` measured. It holds no native memory, and prints as a table. */
export class Profile<T = unknown> {
  /** What the function returned. */
  readonly result: T;
  /** How long the function took, with the profiler's own work. */
  readonly wallMs: number;
  /** The sum of the ops' times. Ops that run side by side can bring it over `wallMs`. */
  readonly opMs: number;
  /** The sum over the ops that have a formula. */
  readonly flops: number;
  /** The most tensor memory in use at once, over what was in use at the start. */
  readonly peakBytes: number;
  /** The sums for each kind of op, slowest first. */
  readonly ops: readonly OpProfile[];
  /** The sums for each node, slowest first. */
  readonly nodes: readonly NodeProfile[];
  /** Each execution, in order of time, up to 200,000. */
  readonly events: readonly ProfileEvent[];
  /** How many more there were. The sums include them. */
  readonly droppedEvents: number;

  /** @internal */
  constructor(result: T, { wallMs, peakBytes, nodes, events, droppedEvents }: ProfileData) {
    const ops = new Totals<OpProfile>();
    for (const { op, calls, ms, bytes, flops } of nodes) ops.add(op, { op, calls, ms, bytes, flops });
    this.result = result;
    this.wallMs = wallMs;
    this.opMs = nodes.reduce((sum, { ms }) => sum + ms, 0);
    this.flops = nodes.reduce((sum, { flops }) => sum + flops, 0);
    this.peakBytes = peakBytes;
    this.ops = ops.slowestFirst();
    this.nodes = nodes;
    this.events = events;
    this.droppedEvents = droppedEvents;
  }

  /** The events as JSON text that Perfetto and chrome://tracing open. */
  toChromeTrace(): string {
    return chromeTrace(this.events);
  }

  /** Writes the Chrome trace to a file. */
  save(path: string): void {
    if (typeof path !== "string")
      throw invalid(`Cannot save the profile: it takes a path, not ${show(path)}`);
    writeFileAtomic(path, this.toChromeTrace());
  }

  /** The figures, without the result and the events. */
  toJSON(): Pick<Profile, "wallMs" | "opMs" | "flops" | "peakBytes" | "ops" | "nodes"> {
    const { wallMs, opMs, flops, peakBytes, ops, nodes } = this;
    return { wallMs, opMs, flops, peakBytes, ops, nodes };
  }

  /** The slowest ops and nodes, as tables. */
  toString(): string {
    return [summary(this), ...tables(this, ROWS_SHOWN)].join("\n\n");
  }

  [INSPECT](): string {
    return this.toString();
  }
}
