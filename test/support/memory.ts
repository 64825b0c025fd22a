import { sweep } from "../../ffi/reclaim.ts";
import * as tf from "../../mod.ts";

/** `tf.memory()` once what earlier tests dropped is gone, so that no finalizer changes the count later. */
export function settledMemory() {
  sweep();
  sweep(); // Freeing a compiled function lets go of what it captured.
  return tf.memory();
}
