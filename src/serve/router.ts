/** From a request's path to its answer. */
import { show } from "../../meta/show.ts";
import { defaultSignature } from "../model/signature.ts";
import { callsSharing } from "./batched.ts";
import { metadata, versionStatus } from "./describe.ts";
import { classify, regress } from "./examples.ts";
import type { Protocol } from "./exchange.ts";
import { BodyBudget, badRequest, errorResponse, HttpError, jsonResponse, overloaded } from "./http.ts";
import { ServerMetrics } from "./metrics.ts";
import type { ModelSource } from "./model_source.ts";
import { predict, runSignature } from "./predict.ts";

const MODEL_PATH =
  /^\/v1\/models\/([^/:]+)(?:\/versions\/(\d{1,20}))?(?:\/(metadata)|(?::|%3A)(predict|classify|regress))?\/?$/i;
const RUN_PATH = /^\/run(?:\/([^/]+))?$/;
const HEALTH_PATHS = ["/health", "/healthz"];
const METRICS_PATHS = ["/metrics", "/monitoring/prometheus/metrics"];
const PROTOCOLS: Record<string, Protocol> = { predict, classify, regress };

/** What a path does: it shows something, or calls the model. */
type Action = { show(): Response } | { api: string; protocol: Protocol };

interface RouterOptions {
  /** The names that the model answers to. Absent for any. */
  readonly names: readonly string[] | undefined;
  readonly maxBody: number;
  readonly maxActive: number;
}

const shuttingDown = () => new HttpError(503, "The server is shutting down");
const showing = (value: () => object): Action => ({ show: () => jsonResponse(JSON.stringify(value())) });

export class Router {
  readonly #source: ModelSource;
  readonly #options: RouterOptions;
  readonly #bodies: BodyBudget;
  readonly #metrics = new ServerMetrics();
  readonly #active = new Set<Promise<Response>>();
  #isDraining = false;
  #isClosed = false;

  constructor(source: ModelSource, options: RouterOptions) {
    this.#source = source;
    this.#options = options;
    this.#bodies = new BodyBudget(options.maxBody);
  }

  async handle(request: Request): Promise<Response> {
    try {
      if (this.#isClosed) throw shuttingDown();
      const { pathname } = new URL(request.url);
      const action = this.#route(pathname);
      const allowed = "show" in action ? ["GET", "HEAD"] : ["POST"];
      if (!allowed.includes(request.method))
        throw new HttpError(405, `${pathname} takes ${allowed[0]}`, { allow: allowed.join(", ") });
      if ("show" in action) return await this.#source.ready.then(action.show);
      const start = performance.now();
      const answer = this.#call(request, action.protocol).catch(errorResponse);
      this.#active.add(answer);
      const response = await answer;
      this.#active.delete(answer);
      this.#metrics.count(action.api, response.status, (performance.now() - start) / 1000);
      return response;
    } catch (error) {
      return errorResponse(error instanceof URIError ? badRequest("The path has a stray %") : error);
    }
  }

  async drain(): Promise<void> {
    this.#isDraining = true;
    await Promise.all(this.#active);
  }

  close(): void {
    if (!this.#isClosed) this.#source[Symbol.dispose]();
    this.#isClosed = true;
  }

  async #call(request: Request, protocol: Protocol): Promise<Response> {
    if (this.#active.size >= this.#options.maxActive) throw overloaded();
    // A request stays with the version that it found.
    const servable = this.#source.current;
    using _ = servable.hold();
    using body = await this.#bodies.read(request);
    await this.#source.ready;
    const exchange = protocol(body.text, servable);
    using inputs = exchange.inputs;
    using outputs = await servable.run(exchange.signature, inputs);
    this.#metrics.batchSizes.add(callsSharing(outputs));
    return jsonResponse(exchange.answer(outputs), 200, { "x-batch-size": `${callsSharing(outputs)}` });
  }

  #route(path: string): Action {
    const [, name, version, wantsMetadata, method] = MODEL_PATH.exec(path) ?? [];
    if (name !== undefined)
      return this.#modelAction(decodeURIComponent(name), version, (wantsMetadata ?? method)?.toLowerCase());
    const { current } = this.#source;
    if (path === "/") return showing(() => ({ signatures: current.model.signatures }));
    if (HEALTH_PATHS.includes(path) && this.#isDraining) throw shuttingDown();
    if (HEALTH_PATHS.includes(path)) return showing(() => ({ status: "ok" }));
    if (METRICS_PATHS.includes(path)) {
      const text = () => this.#metrics.text({ active: this.#active.size, version: current.version });
      return {
        show: () =>
          new Response(text(), { headers: { "content-type": "text/plain; version=0.0.4; charset=utf-8" } }),
      };
    }
    const signatures = current.signatures.map((signature) => signature.name);
    const run = RUN_PATH.exec(path);
    const asked = run?.[1] === undefined ? defaultSignature(signatures) : decodeURIComponent(run[1]);
    if (run && signatures.includes(asked!)) return { api: "run", protocol: runSignature(asked) };
    const paths = [
      `/v1/models/${encodeURIComponent(this.#options.names?.[0] ?? "default")}:predict`,
      ...signatures.map((each) => `/run/${encodeURIComponent(each)}`),
    ];
    throw new HttpError(404, `Nothing is at ${path}. POST to one of ${paths.join(", ")}`);
  }

  #modelAction(name: string, version: string | undefined, method: string | undefined): Action {
    const { names } = this.#options;
    if (names && !names.includes(name))
      throw new HttpError(404, `Servable not found: there is no model ${show(name)}, only ${show(names[0])}`);
    const { current, failures } = this.#source;
    const isAsked = (number: bigint) => version === undefined || BigInt(version) === number;
    const statuses = [[current.version, undefined] as const, ...failures].filter(([number]) =>
      isAsked(number),
    );
    if (method === undefined && statuses.length > 0)
      return showing(() => ({
        model_version_status: statuses.map(([number, error]) => versionStatus(number, error)),
      }));
    if (!isAsked(current.version))
      throw new HttpError(
        404,
        `Servable not found: version ${version} is not served, but ${current.version} is`,
      );
    return method === "metadata"
      ? showing(() => metadata(name, current))
      : { api: method!, protocol: PROTOCOLS[method!]! };
  }
}
