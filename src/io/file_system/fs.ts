/**
 * `tf.fs`: files on any file system that TensorFlow has, such as local disks, `ram://` and plug-ins.
 *
 * @example
 * ```ts
 * tf.fs.write("ram://notes/a.txt", "hello");
 * console.log(tf.fs.glob("ram://notes/*.txt"), tf.fs.readText("ram://notes/a.txt"));
 * ```
 *
 * @module
 */
export { exists, glob, list, loadPlugin, mkdir, read, readText, remove, stat, write } from "./entries.ts";
export type { FileStats } from "./env.ts";
export { copy, rename, type TransferOptions } from "./transfer.ts";
