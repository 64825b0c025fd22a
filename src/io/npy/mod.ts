/** NumPy's .npy and .npz files. */

import { Buffer } from "node:buffer";
import { fflate } from "../../../meta/lazy_packages.ts";
import { writeFileAtomic } from "../../base/atomic.ts";
import { checkChoice, checkOptions, refuseOptions, refuseStray } from "../../base/options.ts";
import { localPath } from "../../base/paths.ts";
import { tensor } from "../../tensor/create.ts";
import { AS_TENSOR, Operand } from "../../tensor/operand.ts";
import { Tensor } from "../../tensor/tensor.ts";
import type { TensorLike } from "../../tensor/values.ts";
import { decodeArray, encodeArray } from "./array.ts";
import { startsLikeNpy } from "./header.ts";
import { checkSize, load, type PathOrBytes, type Refuse, refusing } from "./source.ts";
import { unzip } from "./unzip.ts";

/** A tensor, a variable, or anything that `tensor` takes. */
type Writable = Operand | TensorLike;

/** More would need zip64, which fflate does not write. */
const MAX_ARRAYS = 0xffff;

/**
 * Reads a .npy file of up to 2 GiB, in either byte order and either memory order.
 *
 * @example
 * ```ts
 * tf.writeNpy("x.npy", tf.tensor([[1, 2], [3, 4]]));
 * using x = tf.readNpy("x.npy");
 * ```
 */
export function readNpy(source: PathOrBytes, ...extra: []): Tensor {
  refuseOptions("run tf.readNpy", source, extra);
  const { bytes, name } = load(source, ".npy");
  return decodeArray(bytes, refusing(`read ${name}`));
}

/**
 * Reads every array of a .npz file, by name. Disposing the result disposes them all.
 *
 * @example
 * ```ts
 * tf.writeNpz("layer.npz", { kernel: tf.tensor([[1], [2]]), bias: tf.tensor([0]) });
 * using layer = tf.readNpz("layer.npz");
 * console.log(layer.kernel);
 * ```
 */
export function readNpz(source: PathOrBytes, ...extra: []): Record<string, Tensor> & Disposable {
  refuseOptions("run tf.readNpz", source, extra);
  const { bytes, name } = load(source, ".npz");
  const refuse = refusing(`read ${name}`);
  if (bytes.length >= 2 && (bytes[0] !== 0x50 || bytes[1] !== 0x4b)) {
    refuse(
      "INVALID_ARGUMENT",
      startsLikeNpy(bytes) ? "it is a .npy file. Use readNpy" : "it is not a zip archive",
    );
  }
  const arrays = new Map<string, Tensor>();
  const dispose = () => {
    for (const array of arrays.values()) array.dispose();
  };
  try {
    for (const [file, content] of unzip(bytes, refuse)) {
      // NumPy lets other files ride along, and archivers add folders and metadata of their own.
      if (!file.endsWith(".npy") || file.startsWith("__MACOSX/")) continue;
      const key = file.slice(0, -".npy".length);
      arrays.get(key)?.dispose();
      arrays.set(key, decodeArray(content, refusing(`read ${JSON.stringify(key)} in ${name}`)));
    }
  } catch (error) {
    dispose();
    throw error;
  }
  const record = Object.defineProperty(Object.fromEntries(arrays), Symbol.dispose, { value: dispose });
  return record as Record<string, Tensor> & Disposable;
}

/** Writes a .npy file. Strings become NumPy's `U` if all are UTF-8, and else `S`. */
export function writeNpy(path: string | URL, x: Writable, ...extra: []): void {
  refuseStray("run tf.writeNpy", [path, x], extra);
  const file = localPath(path, "write a .npy file");
  writeFileAtomic(file, encode(x, refusing(`write ${file}`)));
}

/** Writes named arrays as a .npz file, which is uncompressed unless `compress` is set. */
export function writeNpz(
  path: string | URL,
  tensors: Readonly<Record<string, Writable>>,
  options: { compress?: boolean } = {},
): void {
  const file = localPath(path, "write a .npz file");
  checkOptions(`write ${file}`, options, ["compress"]);
  const compress = checkChoice(`write ${file}`, "compress", options.compress ?? false, [true, false]);
  const refuse = refusing(`write ${file}`);
  if (typeof tensors !== "object" || !tensors || tensors instanceof Operand || Symbol.iterator in tensors) {
    refuse("INVALID_ARGUMENT", "expected an object of tensors by name, such as { x, y }");
  }
  const named = Object.entries(tensors);
  if (named.length > MAX_ARRAYS) {
    refuse("RESOURCE_EXHAUSTED", `it has ${named.length} arrays, and the limit is ${MAX_ARRAYS}. Split it`);
  }
  let size = 0;
  const files = named.map(([key, x]) => {
    if (key.includes("\0")) refuse("INVALID_ARGUMENT", `the name ${JSON.stringify(key)} holds a zero byte`);
    const content = Buffer.concat(encode(x, refusing(`write ${JSON.stringify(key)} to ${file}`)));
    size += content.length;
    checkSize(size, refuse);
    return [`${key}.npy`, content] as const;
  });
  // A fixed date makes the file depend on its arrays alone.
  const settings = { level: compress ? 6 : 0, mtime: new Date(1980, 0, 2) } as const;
  writeFileAtomic(file, fflate().zipSync(Object.fromEntries(files), settings));
}

function encode(x: Writable, refuse: Refuse): Uint8Array[] {
  if (x instanceof Tensor) return encodeArray(x, refuse);
  using value = x instanceof Operand ? x[AS_TENSOR](false) : tensor(x);
  return encodeArray(value, refuse);
}
