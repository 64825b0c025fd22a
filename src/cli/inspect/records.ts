/** The count, the features and the first few of a file of records. */
import { isUtf8 } from "node:buffer";
import type { Feature } from "../../../meta/protos/mod.ts";
import { stringifyJson } from "../../base/json.ts";
import { readRecords } from "../../io/records/mod.ts";
import { recordsAt } from "../data_kind.ts";
import { section } from "../describe_op.ts";
import { contentOf, type ParsedRecord, parseRecord, recordToJson } from "../record_json.ts";
import { clip, plural, showBytes, showRange } from "../wording.ts";
import { faultOf, type Inspector } from "./inspector.ts";

/** Every record is counted and checked, but decoding is the slow part, so the schema is of a sample. */
const SAMPLE = { records: 10_000, bytes: 2 ** 26 };

/** One feature with one dtype, over the records that have it. */
interface FeatureSchema {
  name: string;
  dtype?: string;
  records: number;
  minLength: number;
  maxLength: number;
  minSteps?: number;
  maxSteps?: number;
}

class Schema {
  readonly #features = new Map<string, FeatureSchema>();

  /** A plain feature is given as a list of one step. */
  add(name: string, steps: readonly Feature[], { isList = false } = {}): void {
    const contents = steps.map(contentOf);
    const dtype = contents.find((content) => content.dtype)?.dtype;
    const key = `${name}\0${dtype}`;
    const entry = this.#features.get(key) ?? { name, dtype, records: 0, minLength: Infinity, maxLength: 0 };
    this.#features.set(key, entry);
    entry.records++;
    for (const { values } of contents.length ? contents : [{ values: [] }]) {
      entry.minLength = Math.min(entry.minLength, values.length);
      entry.maxLength = Math.max(entry.maxLength, values.length);
    }
    if (!isList) return;
    entry.minSteps = Math.min(entry.minSteps ?? Infinity, steps.length);
    entry.maxSteps = Math.max(entry.maxSteps ?? 0, steps.length);
  }

  list(): FeatureSchema[] {
    return [...this.#features.keys()].sort().map((key) => this.#features.get(key)!);
  }
}

export const inspect: Inspector = (path, { limit = 3 }) => {
  const [features, featureLists] = [new Schema(), new Schema()];
  const kinds = new Set<ParsedRecord["kind"]>();
  const first: unknown[] = [];
  let [count, bytes, sampled] = [0, 0, 0];
  const fault = faultOf(() => {
    for (const data of readRecords(recordsAt(path))) {
      if (count < limit || (count < SAMPLE.records && bytes < SAMPLE.bytes)) {
        const record = parseRecord(data);
        sampled++;
        // An empty record is of any kind.
        if (data.length > 0) kinds.add(record.kind);
        if (count < limit) first.push(recordToJson(record));
        if (record.kind !== "raw") {
          for (const [name, feature] of record.features) features.add(name, [feature]);
          for (const [name, steps] of record.lists) featureLists.add(name, steps, { isList: true });
        }
      }
      count++;
      bytes += data.length;
    }
  });
  if (fault && count === 0) throw fault;

  const holds = [...kinds].sort();
  const schemaOf = (title: string, schema: Schema) => {
    const rows = schema.list().map((feature) => rowOf(feature, sampled));
    return rows.length
      ? [section(sampled < count ? `${title}, in the first ${sampled} records` : title, rows)]
      : [];
  };
  return {
    fault,
    json: () => ({
      kind: "records",
      count,
      bytes,
      holds,
      sampled,
      features: features.list(),
      featureLists: featureLists.list(),
      first,
    }),
    text: () => [
      `TFRecord: ${plural(count, "record")}${holds.length ? ` (${holds.join(", ")})` : ""}, ${showBytes(bytes)}`,
      ...schemaOf("Features", features),
      ...schemaOf("Feature lists", featureLists),
      ...(first.length
        ? [
            section(
              `First ${plural(first.length, "record")}`,
              first.map((json) => [preview(json)]),
            ),
          ]
        : []),
    ],
  };
};

/** A record with its long strings and lists cut short, so that one image does not hide the other features. */
function preview(json: unknown): string {
  const shorten = (value: unknown): unknown => {
    if (value instanceof Uint8Array)
      return isUtf8(value) ? clip(new TextDecoder().decode(value), 60) : `<${plural(value.length, "byte")}>`;
    if (Array.isArray(value))
      return [...value.slice(0, 8).map(shorten), ...(value.length > 8 ? ["..."] : [])];
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, shorten(field)]));
  };
  return clip(stringifyJson(shorten(json)), 1000);
}

function rowOf(feature: FeatureSchema, sampled: number): string[] {
  const { name, dtype = "no dtype", records, minLength, maxLength, minSteps, maxSteps } = feature;
  const steps = minSteps === undefined ? "" : `${showRange(minSteps, maxSteps!)}, `;
  return [
    name,
    dtype,
    `[${steps}${showRange(minLength, maxLength)}]`,
    records < sampled ? `in ${records} of ${sampled}` : "",
  ];
}
