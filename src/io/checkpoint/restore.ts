/** Reads tensors with `RestoreV2`, which verifies their checksums and joins their slices. */
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { TensorFlowError } from "../../../ffi/error.ts";
import { DTYPES } from "../../../meta/dtypes.ts";
import { fileError } from "../../base/file_errors.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import { tensor } from "../../tensor/create.ts";
import { tidy } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { indexFile, shardFile, statIfAny } from "./files.ts";
import { damaged, type Index } from "./index_file.ts";

/** A checkpoint's index, and the absolute prefix of its files. */
export interface Bundle extends Index {
  readonly prefix: string;
}

/** `names` are all in the index, and differ. */
export function restore(bundle: Bundle, names: readonly string[]): Tensor[] {
  if (names.length === 0) return [];
  const shards = checkedShards(bundle, names);
  const dtypes = names.map((name) => bundle.entries.get(name)!.dtype);
  const read = (prefix: string) =>
    tidy(() => {
      const wholes = tensor(names.map(() => ""));
      return [...raw.RestoreV2(tensor(prefix), tensor([...names]), wholes, { dtypes })];
    });
  try {
    return eagerly(() => withLiteralPrefix(bundle.prefix, shards, read));
  } catch (cause) {
    if (!(cause instanceof TensorFlowError && ["DATA_LOSS", "OUT_OF_RANGE"].includes(cause.code)))
      throw cause;
    // TensorFlow does not say which tensor it was reading.
    if (names.length > 1) for (const name of names) restore(bundle, [name])[0]!.dispose();
    const { offset = 0 } = bundle.entries.get(names[0]!)!.parts[0] ?? {};
    throw damaged(
      shards.join(" or "),
      `${JSON.stringify(names[0])}, from byte ${offset} on, is damaged`,
      cause,
    );
  }
}

/** The data files that hold these tensors, once each is known to be there and long enough. */
function checkedShards({ prefix, entries, shardCount }: Bundle, names: readonly string[]): string[] {
  const sizes = new Map<string, number>();
  for (const name of names) {
    const { dtype, parts } = entries.get(name)!;
    const quoted = JSON.stringify(name);
    if (DTYPES[dtype].kind === "opaque") {
      const message = `Cannot read ${quoted} from ${prefix}: it is a ${dtype}, which holds a C++ object and no values`;
      throw new TensorFlowError("UNIMPLEMENTED", message);
    }
    for (const { shard, offset, size } of parts) {
      const file = shardFile(prefix, shard, shardCount);
      const length = sizes.get(file) ?? statIfAny(file)?.size;
      if (length === undefined) {
        const message = `Cannot read ${quoted}: ${file} is missing. Copy all of the checkpoint's files`;
        throw new TensorFlowError("NOT_FOUND", message);
      }
      if (offset + size > length) {
        throw damaged(file, `it is cut short at byte ${length}, and ${quoted} ends at byte ${offset + size}`);
      }
      sizes.set(file, length);
    }
  }
  return [...sizes.keys()];
}

/** `RestoreV2` takes its prefix for a glob pattern, so one that looks like a pattern is read through links. */
export function withLiteralPrefix<T>(prefix: string, shards: string[], use: (prefix: string) => T): T {
  if (!(process.platform === "win32" ? /\[/ : /[[\\*?]/).test(prefix)) return use(prefix);
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(process.getBuiltinModule("node:os").tmpdir(), "tfi-checkpoint-"));
    const alias = join(folder, "link");
    for (const file of [indexFile(prefix), ...shards]) symlinkSync(file, alias + file.slice(prefix.length));
    return use(alias);
  } catch (cause) {
    throw fileError(`link to ${prefix}, whose name TensorFlow would take for a pattern`, cause);
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}
