import type { Like } from "../autodiff/transforms.ts";
import { checkChoice, checkOptions, refuseAsync, refuseStray } from "../base/options.ts";
import { RUN_OP } from "../ops/dispatch.ts";
import { tidy } from "../tensor/scope.ts";
import type { Structure } from "../tensor/structure.ts";
import { bindArguments } from "./arguments.ts";
import { callProgram } from "./call.ts";
import { executeAsync, refuseWhileTracing } from "./execute_async.ts";
import { compiledStates, runWithFunctions } from "./func_attr.ts";
import { type CompositeTensorSpec, InputSignature, type TensorSpec } from "./signature.ts";
import { TraceCache } from "./trace_cache.ts";

/** The options of `compile`. */
export interface CompileOptions {
  /** Compiles it with XLA. */
  xla?: boolean;
  /** One nested `{ dtype, shape }` for each argument. There is then one trace, and JS values are converted. */
  signature?: readonly Structure<TensorSpec | CompositeTensorSpec>[];
}

/** What `compile` gives. */
export interface Compiled<Args extends unknown[], Result> extends Disposable {
  (...args: Extract<Like<Args>, readonly unknown[]>): Result;
  /**
   * Runs it off the JS thread. The arguments, and the function itself, may be disposed meanwhile. No `tidy`
   * owns the result, and no gradient tape may be tracking the inputs.
   */
  runAsync(...args: Extract<Like<Args>, readonly unknown[]>): Promise<Result>;
  /** Frees its traces, and its references to the tensors and Variables that they captured. */
  dispose(): void;
}

/**
 * Turns a function of tensors into one that TensorFlow runs as a whole. `f` is traced once for each
 * combination of dtypes, shapes and other arguments, so its JS side effects happen only then.
 *
 * @example
 * ```ts
 * using norm = tf.compile((x: tf.Tensor) => x.square().sum().sqrt());
 * norm(tf.tensor([3, 4])).item(); // 5
 * ```
 */
export function compile<Args extends unknown[], Result>(
  f: (...args: Args) => Result,
  options: CompileOptions = {},
  ...extra: []
): Compiled<Args, Result> {
  refuseStray("compile a function", [f, options], extra);
  refuseAsync("compile", f);
  const name = f.name || "an anonymous function";
  checkOptions(`compile ${name}`, options, ["xla", "signature"]);
  const xla = checkChoice(`compile ${name}`, "xla", options.xla ?? false, [true, false]) as boolean;
  const signature = options.signature === undefined ? undefined : new InputSignature(name, options.signature);
  const traces = new TraceCache(name, f as never);

  const compiled = (...args: unknown[]): unknown =>
    tidy(() => {
      const bound = signature?.bind(args) ?? bindArguments(args);
      const concrete = traces.get(bound);
      const { program } = concrete;
      return concrete.result(callProgram(program, [...bound.inputs, ...program.captures], xla));
    });
  const runAsync = async (...args: unknown[]): Promise<unknown> => {
    refuseWhileTracing(name);
    let result: Promise<unknown> | undefined;
    tidy(() => {
      const bound = signature?.bind(args) ?? bindArguments(args);
      const concrete = traces.get(bound);
      const { program } = concrete;
      const running = executeAsync(program, [...bound.inputs, ...program.captures], { xla });
      result = running.then((outputs) => concrete.result(outputs));
    });
    return await result;
  };
  const dispose = () => traces[Symbol.dispose]();
  // Datasets and loops tell by a callback's length whether to spread an array over it.
  Object.defineProperties(compiled, { name: { value: f.name }, length: { value: f.length } });
  compiledStates.set(compiled, { traces, signature, xla });
  return Object.assign(compiled, {
    runAsync,
    [RUN_OP]: runWithFunctions,
    dispose,
    [Symbol.dispose]: dispose,
  }) as never;
}
