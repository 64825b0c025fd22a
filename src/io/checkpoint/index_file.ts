/**
 * What an `.index` file says. It is read here because TensorFlow's own reader aborts on a damaged one, and
 * so that every size is checked before TensorFlow allocates it.
 */

import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { TensorFlowError } from "../../../ffi/error.ts";
import { DTYPES, type DType, dtypeOfCode, REF_OFFSET } from "../../../meta/dtypes.ts";
import { LIMITS } from "../../../meta/limits.ts";
import { type BundleEntryProto, decode } from "../../../meta/protos/mod.ts";
import { fileError } from "../../base/file_errors.ts";
import { shapeFromProto } from "../../graphdef/shapes.ts";
import { elementCount } from "../../tensor/values.ts";
import { sniff } from "../sniff.ts";
import { statIfAny } from "./files.ts";
import { rowsOf } from "./table.ts";

const MAX_INDEX_BYTES = 2 ** 28;

/** A run of bytes in a data file. */
export interface Part {
  readonly shard: number;
  readonly offset: number;
  readonly size: number;
}

export interface Entry {
  readonly dtype: DType;
  readonly shape: readonly number[];
  /** Several, for a partitioned tensor. */
  readonly parts: readonly Part[];
}

export interface Index {
  readonly shardCount: number;
  /** Sorted by name. */
  readonly entries: ReadonlyMap<string, Entry>;
}

export function damaged(file: string, fault: string, cause?: unknown): TensorFlowError {
  const message = `Cannot read ${file}: ${fault}. Copy it again, or use an earlier checkpoint`;
  return new TensorFlowError("DATA_LOSS", message, { cause });
}

export function readIndex(file: string): Index {
  const bytes = load(file);
  try {
    return parse(bytes);
  } catch (cause) {
    if (sniff(bytes) === "lfs_pointer") {
      throw new TensorFlowError(
        "DATA_LOSS",
        `Cannot read ${file}: it is a Git LFS pointer. Run git lfs pull`,
      );
    }
    throw damaged(file, `the index is truncated or damaged (${(cause as Error).message})`, cause);
  }
}

function load(file: string): Buffer {
  const size = statIfAny(file)?.size ?? 0;
  if (size > MAX_INDEX_BYTES) {
    const message = `Cannot read ${file}: it has ${size} bytes, and an index's limit is ${MAX_INDEX_BYTES}`;
    throw new TensorFlowError("RESOURCE_EXHAUSTED", message);
  }
  try {
    return readFileSync(file);
  } catch (cause) {
    throw fileError(`read ${file}`, cause);
  }
}

function parse(bytes: Buffer): Index {
  const [header, ...rows] = rowsOf(bytes);
  if (header?.[0] !== "") throw new Error("it has no header");
  const shardCount = decode("BundleHeaderProto", header[1]).num_shards;
  const slices = new Map<string, BundleEntryProto[]>();
  const entries = new Map<string, Entry>();
  // A slice's key is 0, its tensor's name, 0, 1 and its bounds, so slices come before whole tensors.
  for (const [key, value] of rows) {
    const proto = decode("BundleEntryProto", value);
    if (key.startsWith("\0")) {
      const owner = key.slice(1, key.indexOf("\0\x01", 1));
      if (!slices.has(owner)) slices.set(owner, []);
      slices.get(owner)!.push(proto);
    } else {
      const name = Buffer.from(key, "latin1").toString();
      const stored = proto.slices.length > 0 ? (slices.get(key) ?? []) : [proto];
      entries.set(name, toEntry(proto, { name, stored, shardCount }));
    }
  }
  return { shardCount, entries };
}

function toEntry(
  whole: BundleEntryProto,
  { name, stored, shardCount }: { name: string; stored: BundleEntryProto[]; shardCount: number },
): Entry {
  const dtype = whole.dtype < REF_OFFSET ? dtypeOfCode(whole.dtype) : undefined;
  if (!dtype) throw new Error(`${JSON.stringify(name)} has the unknown dtype ${whole.dtype}`);
  const shape = shapeOf(whole);
  const sound =
    isShape(shape) &&
    stored.every((part) => part.dtype === whole.dtype && part.shard_id < shardCount && fits(part, dtype)) &&
    stored.reduce((sum, part) => sum + elementCount(shapeOf(part)), 0) >= elementCount(shape) &&
    slicesFit(whole, stored);
  if (!sound) throw new Error(`the shape, size and place of ${JSON.stringify(name)} disagree`);
  const parts = stored.map(({ shard_id, offset, size }) => ({
    shard: shard_id,
    offset: Number(offset),
    size: Number(size),
  }));
  return { dtype, shape: Object.freeze(shape), parts };
}

function shapeOf({ shape }: BundleEntryProto): number[] {
  return shape ? (shapeFromProto(shape) ?? [-1]) : [];
}

function isShape(shape: number[]): boolean {
  const possible = shape.length <= LIMITS.rank && shape.every((size) => size >= 0);
  return possible && elementCount(shape.filter(Boolean)) < 2 ** 62;
}

/** Whether a stored tensor has the bytes that its shape needs. Strings and variants take one at least. */
function fits(part: BundleEntryProto, dtype: DType): boolean {
  const shape = shapeOf(part);
  if (!isShape(shape) || part.shard_id < 0 || part.offset < 0n) return false;
  const { size } = DTYPES[dtype];
  return size > 0
    ? Number(part.size) === size * elementCount(shape)
    : Number(part.size) >= elementCount(shape);
}

/** Whether each slice lies within its tensor, and has the shape of a stored part. */
function slicesFit(whole: BundleEntryProto, stored: BundleEntryProto[]): boolean {
  const shape = shapeOf(whole);
  const storedShapes = new Set(stored.map((part) => shapeOf(part).join()));
  return whole.slices.every(({ extent }) => {
    const sizes = extent.map(({ length }, axis) => Number(length ?? shape[axis]));
    const inside = extent.every(
      ({ start }, axis) => start >= 0n && Number(start) + sizes[axis]! <= shape[axis]!,
    );
    return extent.length === shape.length && inside && storedShapes.has(sizes.join());
  });
}
