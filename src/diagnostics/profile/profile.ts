import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { refuseStray } from "../../base/options.ts";
import { startRecording } from "./profiler.ts";
import { Profile } from "./report.ts";

/**
 * Runs `fn`, and measures the time, memory and FLOPs of each op that runs meanwhile: eagerly, in a compiled
 * function, in a model or in a session. An async function gives a promise of the profile.
 *
 * @example
 * ```ts
 * const a = tf.tensor([[1, 2], [3, 4]]);
 * const profile = tf.profile(() => a.matMul(a));
 * profile.ops[0]?.op; // "MatMul"
 * profile.flops; // 16
 * ```
 */
export function profile<T>(fn: () => PromiseLike<T>): Promise<Profile<T>>;
export function profile<T>(fn: () => T): Profile<T>;
export function profile(fn: () => unknown, ...extra: []): Profile | Promise<Profile> {
  refuseStray("run tf.profile", [fn], extra);
  if (typeof fn !== "function") throw invalid(`Cannot profile ${show(fn)}: it is not a function`);
  const stop = startRecording();
  const succeed = (result: unknown) => new Profile(result, stop());
  const fail = (error: unknown): never => {
    stop();
    throw error;
  };
  try {
    const result = fn();
    const isPromise = typeof (result as PromiseLike<unknown> | undefined)?.then === "function";
    return isPromise ? Promise.resolve(result).then(succeed, fail) : succeed(result);
  } catch (error) {
    return fail(error);
  }
}
