import { Buffer } from "node:buffer";
import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import process from "node:process";
import { TensorFlowError } from "../../../ffi/error.ts";
import { libraryPath } from "../../../ffi/library.ts";
import { programOf } from "../../../ffi/package_files.ts";
import { native } from "../../../ffi/runtime/native.ts";
import type { Init, Messages } from "../../../meta/protos/mod.ts";
import { checkOptions } from "../../base/options.ts";
import { currentSettings } from "../../context/settings.ts";
import { freePort } from "./ports.ts";
import { START } from "./serve.ts";
import type { Answer, Orders } from "./server_process.ts";
import {
  addressOf,
  CLUSTER_OPTIONS,
  type ClusterOptions,
  portOf,
  readCluster,
  requireOpenPort,
  serverDefOf,
} from "./spec.ts";

/** The options of a `Server`. */
export interface ServerOptions extends ClusterOptions {
  /** Fields of a ConfigProto. They replace those that `tf.configure` set. */
  config?: Init<Messages["ConfigProto"]>;
}

/**
 * One task of a cluster. TensorFlow cannot stop a server, so it runs in a child process, which ends with
 * `dispose` or with this process. It does not keep this process alive: `join` does.
 *
 * @example
 * ```ts
 * await using server = await tf.Server.start({
 *   cluster: { worker: ["localhost:2222"] },
 *   allowUnauthenticatedNetworkAccess: true,
 * });
 * using graph = new tf.Graph();
 * using session = new tf.Session(graph, { target: server.target });
 * ```
 */
export class Server implements Disposable, AsyncDisposable {
  /** What a `Session` connects to, such as "grpc://localhost:2222". */
  readonly target: string;
  /** Resolves once it is serving, and rejects if it cannot. */
  readonly ready: Promise<void>;
  #child: ChildProcess | undefined;
  /** Resolves, with how the child ended. */
  #ended: Promise<string> | undefined;
  #disposed = false;

  constructor(options: ServerOptions = {}) {
    checkOptions(START, options, [...CLUSTER_OPTIONS, "config"]);
    requireOpenPort(START, options);
    const spec = readCluster(options, START);
    this.target = `grpc://${addressOf(spec)}`;
    this.ready = this.#launch(portOf(addressOf(spec)), {
      serverDef: Buffer.from(serverDefOf(spec, options.config)).toString("base64"),
      settings: { ...currentSettings(), library: libraryPath() },
    });
  }

  /** Starts a server, and waits until it is serving. */
  static async start(options: ServerOptions = {}): Promise<Server> {
    const server = new Server(options);
    await server.ready;
    return server;
  }

  /** The id of its process, once that has been started. */
  get pid(): number | undefined {
    return this.#child?.pid;
  }

  get disposed(): boolean {
    return this.#disposed;
  }

  /** Keeps this process alive until the server ends. Rejects if anything but `dispose` ended it. */
  async join(): Promise<void> {
    await this.ready.catch((error) => {
      if (!this.#disposed) throw error;
    });
    this.#child?.ref();
    const how = await this.#ended;
    if (!this.#disposed)
      throw new TensorFlowError("ABORTED", `Cannot serve ${this.target}: its process ${how}`);
  }

  /** Ends its process, and with it all that it holds. `await using` also waits until the port is free. */
  dispose(): void {
    this.#disposed = true;
    this.ready.catch(() => {});
    this.#child?.kill("SIGKILL");
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.dispose();
    await this.join();
  }

  async #launch(port: number, orders: Orders): Promise<void> {
    await freePort(START, port);
    this.#checkWanted();
    const child = spawnServerProcess();
    this.#child = child;
    this.#ended = new Promise((resolve) => {
      child.on("error", (error) => resolve(`failed: ${error.message}`));
      child.once("exit", (status, signal) => resolve(`ended with ${signal ?? `status ${status}`}`));
    });
    // A child that dies unheard is reported by its exit.
    child.stdin!.on("error", () => {}).write(`${JSON.stringify(orders)}\n`);
    const { failure } = await Promise.race([
      answerOf(child),
      this.#ended.then(
        (how): Answer => ({ failure: { code: "INTERNAL", message: `Cannot ${START}: its process ${how}` } }),
      ),
    ]);
    this.#checkWanted();
    if (failure) {
      child.kill("SIGKILL");
      throw new TensorFlowError(failure.code, failure.message);
    }
    child.unref();
    for (const pipe of [child.stdin, child.stdout]) (pipe as Partial<Socket>).unref?.();
  }

  #checkWanted(): void {
    if (this.#disposed) throw new TensorFlowError("CANCELLED", `Cannot ${START}: it has been disposed`);
  }
}

function serverProgram(): string {
  const program = programOf("server_process");
  if (!program) {
    throw new TensorFlowError(
      "FAILED_PRECONDITION",
      `Cannot ${START}: it runs in a child process, whose program is not part of a bundle or a single-file ` +
        "tool. Run the program from its source, or start the server with `tfi server`",
    );
  }
  return program;
}

function spawnServerProcess(): ChildProcess {
  const args = [...native.childFlags, serverProgram()];
  return process
    .getBuiltinModule("node:child_process")
    .spawn(process.execPath, args, { stdio: ["pipe", "pipe", "inherit"] });
}

function answerOf(child: ChildProcess): Promise<Answer> {
  const lines = process.getBuiltinModule("node:readline").createInterface({ input: child.stdout! });
  // A preloaded script may print too.
  return new Promise((resolve) =>
    lines.on("line", (line) => {
      if (/^\{(\}$|"failure":)/.test(line)) resolve(JSON.parse(line));
    }),
  );
}
