/** A model as a fetch handler. */
import { cannot } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { checkInteger, checkOptions } from "../base/options.ts";
import type { LoadModelOptions } from "../model/formats/registry.ts";
import type { Model } from "../model/model.ts";
import { BATCH_OPTIONS, type BatchedOptions, batchLimits } from "./batched.ts";
import { ModelSource } from "./model_source.ts";
import { Router } from "./router.ts";

/** The options of `serveModel`. `maxQueue` bounds the requests in progress. */
export interface ServeOptions extends BatchedOptions {
  /** The name in `/v1/models/NAME`. By default that of its folder or file, `default` and `model`; for a loaded model, any. */
  name?: string;
  /** The most bytes in a request, by default 8 MiB. */
  maxBody?: number;
  /** Runs each signature that changes no state on zeros, before it is served. By default, true. */
  warmUp?: boolean;
  /** Milliseconds between looks for a new numbered version, by default 1,000. With 0 it never looks. */
  pollInterval?: number;
  /** The options of `loadModel`, for a path. */
  load?: LoadModelOptions;
}

/** A fetch handler. Disposing it refuses new calls, and frees what it loaded once those in progress are answered. */
export interface ModelHandler extends Disposable {
  (request: Request): Promise<Response>;
  /** Settles when the model has been warmed up. Earlier requests wait for that. */
  readonly ready: Promise<void>;
  /** Fails health checks from now on, and settles when the calls now in progress are answered. Await it before closing the port. */
  drain(): Promise<void>;
  dispose(): void;
}

const ATTEMPT = "serve a model";

/**
 * Makes a handler that speaks TensorFlow Serving's REST protocol, for `Bun.serve`, `Deno.serve` or any
 * framework. Given a folder of numbered versions, it moves to each new one without dropping a request.
 *
 * @example
 * ```ts
 * using handler = tf.serveModel("models/sentiment");
 * const body = JSON.stringify({ instances: ["a fine film"] });
 * const response = await handler(new Request("http://localhost/v1/models/sentiment:predict", { method: "POST", body }));
 * ```
 */
export function serveModel(model: Model | string | URL, options: ServeOptions = {}): ModelHandler {
  checkOptions(ATTEMPT, options, [...BATCH_OPTIONS, "name", "maxBody", "warmUp", "pollInterval", "load"]);
  const { name, maxBody = 2 ** 23, warmUp = true, pollInterval = 1000, load } = options;
  if (name !== undefined && (typeof name !== "string" || name === ""))
    throw cannot(ATTEMPT, `its name must be text, not ${show(name)}`);
  checkInteger(ATTEMPT, "maxBody", maxBody, [1]);
  checkInteger(ATTEMPT, "pollInterval", pollInterval, [0, 2 ** 31 - 1]);
  const batching = batchLimits(ATTEMPT, options);
  const source = new ModelSource(model, { batching, loading: load, warmUp, pollInterval });
  // The other two are what TensorFlow Serving and its image call a model that has no name.
  const names =
    name !== undefined ? [name] : source.name === undefined ? undefined : [source.name, "default", "model"];
  const router = new Router(source, { names, maxBody, maxActive: batching.maxQueue });
  const dispose = () => router.close();
  return Object.assign((request: Request) => router.handle(request), {
    ready: source.ready,
    drain: () => router.drain(),
    dispose,
    [Symbol.dispose]: dispose,
  });
}
