/** What all metrics share: a name in TensorFlow's registry, and a cell for each combination of labels. */
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { cString } from "../../../ffi/memory.ts";
import type { Pointer } from "../../../ffi/runtime/native.ts";
import { checked } from "../../../ffi/status.ts";
import { type MetricKind, metricSymbols } from "../../../ffi/symbols/monitoring.ts";
import { show } from "../../../meta/show.ts";

/** The options of every metric. */
export interface MetricOptions {
  description?: string;
  /** The names of up to two labels. Each combination of their values is counted apart. */
  labels?: readonly string[];
}

/** A value for each of a metric's labels, by name. */
export type Labels = Readonly<Record<string, string>>;

/** A metric. It stays registered until it is disposed. */
export interface Metric extends Disposable {
  readonly name: string;
  readonly labels: readonly string[];
  /** Drops its values, and frees its name. */
  dispose(): void;
}

const MAX_LABELS = 2;
/** Some versions let a new metric silently replace one of the same name, even one of TensorFlow's own. */
const RESERVED = /^\/(tensorflow|xla|tsl|jax|pjrt)\//;
const registered = new Set<string>();

const isText = (value: unknown): value is string => typeof value === "string" && !value.includes("\0");

/** Registers a metric. `cell` finds the native cell for some labels, and is valid until the metric is disposed. */
export function register(
  name: string,
  { kind, buckets, description = "", labels = [] }: MetricOptions & { kind: MetricKind; buckets?: Pointer },
): { metric: Metric; cell(values?: Labels): Pointer } {
  const attempt = `create the metric ${show(name)}`;
  if (!isText(name) || name === "")
    throw invalid(`Cannot ${attempt}: its name must be text, such as "/app/requests"`);
  if (RESERVED.test(name))
    throw invalid(`Cannot ${attempt}: that prefix is TensorFlow's. Choose one of your own`);
  if (!isText(description))
    throw invalid(`Cannot ${attempt}: description must be text, not ${show(description)}`);
  const names = Array.isArray(labels) ? [...new Set(labels)].filter(isText) : undefined;
  if (!names || names.length !== labels.length || names.length > MAX_LABELS)
    throw invalid(
      `Cannot ${attempt}: labels must be an array of at most ${MAX_LABELS} different names, not ${show(labels)}`,
    );
  if (registered.has(name))
    throw new TensorFlowError(
      "ALREADY_EXISTS",
      `Cannot ${attempt}: one has that name. Use that one, or dispose it first`,
    );

  const symbols = metricSymbols(kind, names.length);
  let pointer: Pointer | undefined = checked(attempt, (status) =>
    symbols.create(
      cString(name),
      ...(buckets ? [buckets] : []),
      status,
      cString(description),
      ...names.map(cString),
    ),
  );
  registered.add(name);
  const dispose = (): void => {
    if (!pointer) return;
    symbols.delete(pointer);
    registered.delete(name);
    pointer = undefined;
  };
  return {
    metric: { name, labels: Object.freeze(names), dispose, [Symbol.dispose]: dispose },
    cell(values = {}) {
      const given = names.map((label) => values?.[label]);
      if (
        typeof values !== "object" ||
        Object.keys(values ?? {}).length !== names.length ||
        !given.every(isText)
      ) {
        const wanted =
          names.length > 0 ? `an object with a string for ${names.map(show).join(" and ")}` : "no labels";
        throw invalid(`Cannot use the metric ${show(name)}: it takes ${wanted}, not ${show(values)}`);
      }
      if (pointer) return symbols.cell(pointer, ...given.map(cString));
      throw new TensorFlowError(
        "FAILED_PRECONDITION",
        `Cannot use the metric ${show(name)}: it has been disposed`,
      );
    },
  };
}
