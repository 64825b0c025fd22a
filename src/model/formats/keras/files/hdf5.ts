/** The arrays and attributes of an HDF5 file. */
import { Buffer, isUtf8 } from "node:buffer";
import { TensorFlowError } from "../../../../../ffi/error.ts";
import type { DType } from "../../../../../meta/dtypes.ts";
import { jsfive } from "../../../../../meta/lazy_packages.ts";
import type { TensorData } from "../../../../../meta/op_def.ts";
import { show } from "../../../../../meta/show.ts";
import { viewOf } from "../../../../io/npy/source.ts";
import { toData } from "../../../../tensor/create.ts";
import { elementCount } from "../../../../tensor/values.ts";
import { damaged } from "../../../read_message.ts";
import { checkWeightBytes, type StoredWeight } from "./stored_weight.ts";

/**
 * A group or dataset of jsfive. Its `value` makes a JS number of each element, and knows no bfloat16, so where
 * the bytes lie in one piece, as Keras writes them, they are found through its private members.
 */
interface Item {
  readonly attrs: Record<string, unknown>;
  readonly shape: number[];
  readonly dtype: unknown;
  readonly value: number[];
  get(name: string): Item;
  /** A string is a soft link. */
  readonly _links?: Record<string, number | string>;
  readonly _dataobjects: {
    readonly chunks: number[] | null;
    find_msg_type(type: number): Map<string, number>[];
    _get_data_message_properties(at: number): [version: number, rank: number, layout: number, at: number];
  };
}

const MESSAGE = { datatype: 3, layout: 8 };
const [CONTIGUOUS, OPAQUE] = [1, 5];
const KINDS: Record<string, string> = { f: "float", i: "int", u: "uint" };
/** Loading restores no optimizer. */
const SKIPPED = /^(optimizer|optimizer_weights|metrics)$/;

/** h5py tags the UTF-8 of a layer's name as ASCII, which jsfive then reads as one character to a byte. */
function asUtf8(text: string): string {
  if (Buffer.byteLength(text) === text.length) return text;
  const characters = new TextDecoder("ascii").decode(Uint8Array.from({ length: 256 }, (_, byte) => byte));
  const bytes = Buffer.from(Array.from(text, (character) => characters.indexOf(character)));
  return isUtf8(bytes) ? bytes.toString() : text;
}

export class Hdf5File {
  /** As errors name it. */
  readonly path: string;
  /** By path, with no leading slash. */
  readonly arrays = new Map<string, StoredWeight>();
  readonly #groups = new Map<string, Item>();
  readonly #bytes: Uint8Array;

  constructor(path: string, bytes: Uint8Array) {
    this.path = path;
    this.#bytes = bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes);
    this.#reading(() => {
      // The superblock says where the file ends.
      const end = viewOf(bytes).getBigUint64([40, 44][bytes[8]!] ?? 28, true);
      const root = new (jsfive().File)(this.#bytes.buffer as ArrayBuffer, path) as Item;
      if (end > bytes.length) throw damaged(path, `it is cut short at byte ${bytes.length} of ${end}`);
      this.#list(root);
    });
  }

  /** A group's attribute as a list of strings. Keras splits a long one into `name0`, `name1` and so on. */
  strings(group: string, name: string): string[] | undefined {
    const attrs = this.#reading(() => this.#groups.get(group)?.attrs) ?? {};
    const parts = name in attrs ? [attrs[name]] : [];
    while (`${name}${parts.length}` in attrs) parts.push(attrs[`${name}${parts.length}`]);
    return parts.length > 0
      ? parts.flat().map((text) => asUtf8(String(text).replace(/\0.*/s, "")))
      : undefined;
  }

  #list(root: Item): void {
    const seen = new Set<number>();
    let bytes = 0;
    for (const [prefix, group] of this.#groups.set("", root)) {
      for (const [name, address] of Object.entries(group._links!)) {
        if (typeof address === "string" || seen.has(address) || (!prefix && SKIPPED.test(name))) continue;
        seen.add(address);
        const item = group.get(name);
        // On Windows, Keras 2 joined the parts of a path with backslashes.
        const path = (prefix ? `${prefix}/${name}` : name).replaceAll("\\", "/");
        if (item._links) this.#groups.set(path, item);
        else {
          const { shape } = item;
          bytes += elementCount(shape) * this.#typeOf(item).width;
          checkWeightBytes(this.path, bytes);
          this.arrays.set(path, {
            name: path,
            shape,
            read: () => this.#reading(() => this.#read(path, item)),
          });
        }
      }
    }
  }

  #messageAt(item: Item, type: number): number {
    return item._dataobjects.find_msg_type(type)[0]!.get("offset_to_message")!;
  }

  #typeOf(item: Item): { width: number; isOpaque: boolean } {
    const at = this.#messageAt(item, MESSAGE.datatype);
    return { width: viewOf(this.#bytes).getUint32(at + 4, true), isOpaque: this.#bytes[at]! % 16 === OPAQUE };
  }

  #read(path: string, item: Item): TensorData {
    const { shape, _dataobjects: objects } = item;
    const { width, isOpaque } = this.#typeOf(item);
    const kind = isOpaque ? width === 2 && "bfloat" : KINDS[/^<([fiu])/.exec(String(item.dtype))?.[1] ?? ""];
    if (!kind) throw damaged(this.path, `${show(path)} does not hold little-endian numbers`);
    const dtype = `${kind}${8 * width}` as DType;
    const count = elementCount(shape);
    const [, , layout, at] = objects._get_data_message_properties(this.#messageAt(item, MESSAGE.layout));
    if (layout === CONTIGUOUS) {
      const start = Number(viewOf(this.#bytes).getBigUint64(at, true));
      const content = this.#bytes.subarray(start, start + count * width);
      if (content.length === count * width) return { dtype, shape, content };
    } else if (elementCount(objects.chunks ?? []) <= count) {
      const { value } = item;
      if (value.length === count && !value.includes(undefined!)) return toData(value, { dtype, shape });
    }
    throw damaged(this.path, `the values of ${show(path)} are missing`);
  }

  /** jsfive throws strings, and whatever a read past the end does. */
  #reading<T>(read: () => T): T {
    try {
      return read();
    } catch (cause) {
      if (cause instanceof TensorFlowError) throw cause;
      throw damaged(
        this.path,
        `it is damaged, or HDF5 of a kind that Keras does not write (${cause})`,
        cause,
      );
    }
  }
}
