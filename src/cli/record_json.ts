/** What a record holds, which only its bytes can tell: an Example, a SequenceExample, or anything else. */
import { shortestFloat32 } from "../../meta/attr_value.ts";
import { decode, type Feature, type SequenceExample } from "../../meta/protos/mod.ts";

export type ParsedRecord =
  | { kind: "Example" | "SequenceExample"; features: [string, Feature][]; lists: [string, Feature[]][] }
  | { kind: "raw"; bytes: Uint8Array };

export function parseRecord(bytes: Uint8Array): ParsedRecord {
  const message = asSequenceExample(bytes);
  if (!message) return { kind: "raw", bytes };
  const { context, feature_lists } = message;
  return {
    kind: feature_lists ? "SequenceExample" : "Example",
    features: sorted(context?.feature),
    lists: sorted(feature_lists?.feature_list).map(([name, list]) => [name, list.feature]),
  };
}

/** An Example is, on the wire, a SequenceExample with only a context. */
function asSequenceExample(bytes: Uint8Array): SequenceExample | undefined {
  const FIRST_TAGS = [undefined, 0x0a, 0x12];
  if (!FIRST_TAGS.includes(bytes[0])) return undefined;
  try {
    const message = decode("SequenceExample", bytes);
    const { context, feature_lists } = message;
    const parts = [context, feature_lists].flatMap((part) => part ?? []);
    const entries = [
      ...Object.values(context?.feature ?? {}),
      ...Object.values(feature_lists?.feature_list ?? {}),
    ];
    // Other messages often decode too, as nothing but unknown fields.
    return [message, ...parts, ...entries].some((part) => part.$unknowns?.length) ? undefined : message;
  } catch {
    return undefined;
  }
}

/** Writers order a map's keys as they please. */
function sorted<T>(map: Record<string, T> = {}): [string, T][] {
  return Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** A feature's dtype, which it may lack, and its values. */
export function contentOf({ bytes_list, float_list, int64_list }: Feature): {
  dtype?: "string" | "float32" | "int64";
  values: readonly (Uint8Array | number | bigint)[];
} {
  if (bytes_list) return { dtype: "string", values: bytes_list.value };
  if (float_list) return { dtype: "float32", values: float_list.value };
  return int64_list ? { dtype: "int64", values: int64_list.value } : { values: [] };
}

/** What `stringifyJson` should write for a record. */
export function recordToJson(record: ParsedRecord): unknown {
  if (record.kind === "raw") return record.bytes;
  const valuesOf = (feature: Feature) =>
    feature.float_list?.value.map(shortestFloat32) ?? contentOf(feature).values;
  const features = Object.fromEntries(record.features.map(([name, feature]) => [name, valuesOf(feature)]));
  if (record.kind === "Example") return features;
  const featureLists = Object.fromEntries(record.lists.map(([name, steps]) => [name, steps.map(valuesOf)]));
  return { context: features, featureLists };
}
