/** Each tag of an event file or a log folder, with a small plot. */
import { showShape } from "../../../meta/show.ts";
import { readEvents, type SummaryEvent } from "../../io/events/mod.ts";
import { section } from "../describe_op.ts";
import { Downsampler, sparkline } from "../plot.ts";
import { clip, plural, showRange } from "../wording.ts";
import { faultOf, type Inspector } from "./inspector.ts";

const PLOT_WIDTH = 32;

/** What is kept of one tag of one run, however long that is. */
interface Series {
  count: number;
  firstStep: number;
  lastStep: number;
  last: SummaryEvent;
  min?: number;
  max?: number;
  readonly plot: Downsampler;
}

export const inspect: Inspector = (path) => {
  const found = new Map<string, Series>();
  const fault = faultOf(() => {
    for (const event of readEvents(path)) {
      const { run, tag, kind, step } = event;
      const key = `${run}\0${tag}\0${kind}`;
      if (!found.has(key))
        found.set(key, {
          count: 0,
          firstStep: step,
          lastStep: step,
          last: event,
          plot: new Downsampler(PLOT_WIDTH),
        });
      extend(found.get(key)!, event);
    }
  });
  if (fault && found.size === 0) throw fault;

  const all = [...found.keys()].sort().map((key) => found.get(key)!);
  const runs = [...Map.groupBy(all, ({ last }) => last.run)];
  const total = all.reduce((sum, { count }) => sum + count, 0);
  return {
    fault,
    json: () => ({ kind: "events", count: total, tags: all.map(toJson) }),
    text: () => [
      `Events: ${plural(total, "value")} under ${plural(all.length, "tag")}`,
      ...runs.map(([run, series]) =>
        section(run === undefined ? "Tags" : `Run ${JSON.stringify(run)}`, series.map(toRow)),
      ),
    ],
  };
};

function extend(series: Series, event: SummaryEvent): void {
  series.count++;
  series.firstStep = Math.min(series.firstStep, event.step);
  series.lastStep = Math.max(series.lastStep, event.step);
  series.last = event;
  if (event.kind !== "scalar") return;
  series.plot.add(event.value);
  if (!Number.isFinite(event.value)) return;
  series.min = Math.min(series.min ?? Infinity, event.value);
  series.max = Math.max(series.max ?? -Infinity, event.value);
}

function toJson({ last, count, firstStep, lastStep, min, max }: Series): unknown {
  const { run, tag, kind, value } = last;
  return {
    run,
    tag,
    kind,
    count,
    firstStep,
    lastStep,
    min,
    max,
    last: kind === "scalar" ? value : undefined,
  };
}

function toRow(series: Series): string[] {
  const { last, count, firstStep, lastStep } = series;
  const steps = `${firstStep === lastStep ? "step" : "steps"} ${showRange(firstStep, lastStep)}`;
  return [last.tag, last.kind, plural(count, "value"), steps, describe(series)];
}

const short = (value: number) => `${Number(value.toPrecision(4))}`;

/** A scalar over time, and of any other kind the last value. */
function describe({ last: { kind, value }, min, max, plot }: Series): string {
  switch (kind) {
    case "scalar": {
      const range = min === max ? "" : `, min ${short(min!)}, max ${short(max!)}`;
      return `${sparkline(plot.means())}  last ${short(value)}${range}`;
    }
    case "histogram": {
      const counts = new Downsampler(PLOT_WIDTH);
      for (const { count } of value.buckets) counts.add(count);
      return value.count
        ? `${sparkline(counts.means())}  from ${short(value.min)} to ${short(value.max)}`
        : "empty";
    }
    case "image":
      return `${plural(value.images.length, "image")}, ${value.width} x ${value.height}`;
    case "audio":
      return plural(value.clips.length, "clip");
    case "text":
      return clip(JSON.stringify(value), 60);
    case "tensor":
      return `${value.plugin} ${value.dtype} ${showShape(value.shape)}`.trim();
  }
}
