/** What a session and a run can be told, checked and serialized. */

import { invalid } from "../../../ffi/error.ts";
import { cString } from "../../../ffi/memory.ts";
import type { Pointer } from "../../../ffi/runtime/native.ts";
import { checked } from "../../../ffi/status.ts";
import { sessions } from "../../../ffi/symbols/session.ts";
import { encode, type Init } from "../../../meta/protos/mod.ts";
import type { Messages } from "../../../meta/protos/types.ts";
import { show } from "../../../meta/show.ts";
import { WireWriter } from "../../../meta/wire.ts";
import { checkInteger, checkOptions } from "../../base/options.ts";
import { baseConfig } from "../../context/settings.ts";
import * as fields from "../fields.ts";

/** The options of `new Session`. */
export interface SessionOptions {
  /** A ConfigProto, as fields or bytes. It is laid over what `tf.configure` set. */
  config?: Init<Messages["ConfigProto"]> | Uint8Array;
  /** The engine to connect to, such as "grpc://localhost:2222". By default, this process. */
  target?: string;
  /** Milliseconds that a remote target has to answer when the session is made. 10,000 by default. */
  connectTimeout?: number;
  /** How many `runAsync` calls may be unfinished at once. 16,384 by default. */
  maxPending?: number;
}

export const TUNING: unique symbol = Symbol("tuning");

/** With a ConfigProto of the package's own, under the user's. It must leave threads and timeouts alone. */
export interface TunedOptions extends SessionOptions {
  [TUNING]?: SessionOptions["config"];
}

/** The options of one run. */
export interface RunOptions {
  /** Milliseconds after which the run fails with `DEADLINE_EXCEEDED`. */
  timeout?: number;
  /** TensorFlow's RunOptions, as fields or bytes. */
  options?: Init<Messages["RunOptions"]> | Uint8Array;
  /** Receives the RunMetadata of a run that succeeded. `options` says what it holds. */
  onMetadata?: (metadata: Messages["RunMetadata"]) => void;
}

/** The options of one run off the JS thread. Its timeout includes the time in the queue. */
export interface AsyncRunOptions extends RunOptions {
  /** Rejects the run with the signal's reason. One that has started goes on, and its results are freed. */
  signal?: AbortSignal;
}

export const SESSION_OPTIONS = ["config", "target", "connectTimeout", "maxPending"] as const;
export const RUN_OPTIONS = ["timeout", "options", "onMetadata"] as const;
export const ASYNC_RUN_OPTIONS: readonly string[] = [...RUN_OPTIONS, "signal"];

/** The most that `setTimeout` takes. */
const LONGEST_TIMEOUT = 2 ** 31 - 1;

/** The default `operation_timeout_in_ms` of a remote session, which would else wait for a dead server for ever. */
const REMOTE_TIMEOUT = 60_000;

export function isRemote(target: unknown): boolean {
  return typeof target === "string" && target.startsWith("grpc://");
}

export function connectTimeoutOf(attempt: string, { connectTimeout = 10_000 }: SessionOptions): number {
  return checkInteger(attempt, "connectTimeout", connectTimeout, [1, LONGEST_TIMEOUT]);
}

export function maxPendingOf(attempt: string, { maxPending = 16_384 }: SessionOptions): number {
  return checkInteger(attempt, "maxPending", maxPending, [1]);
}

/** Lends `use` a `TF_SessionOptions`. */
export function withSessionOptions<T>(
  attempt: string,
  { config, target = "", [TUNING]: tuning }: TunedOptions,
  use: (options: Pointer) => T,
): T {
  if (typeof target !== "string")
    throw invalid(`Cannot ${attempt}: target must be a string, not ${show(target)}`);
  const defaults = merge(baseConfig(), isRemote(target) ? operationTimeout(REMOTE_TIMEOUT) : undefined);
  const bytes = merge(merge(defaults, configBytes(tuning)), configBytes(config));
  const options = sessions.TF_NewSessionOptions();
  try {
    sessions.TF_SetTarget(options, cString(target));
    checked(attempt, (status) => sessions.TF_SetConfig(options, bytes, bytes.length, status));
    return use(options);
  } finally {
    sessions.TF_DeleteSessionOptions(options);
  }
}

/** The same, for calls that must end within `connectTimeout`. */
export function withConnectOptions<T>(
  attempt: string,
  options: SessionOptions,
  use: (options: Pointer) => T,
): T {
  const deadline = operationTimeout(connectTimeoutOf(attempt, options));
  const config = merge(configBytes(options.config) ?? new Uint8Array(), deadline);
  return withSessionOptions(attempt, { target: options.target, config }, use);
}

/** The options, with `config` laid over their own. */
export function withConfig(options: SessionOptions, config: Uint8Array | undefined): SessionOptions {
  return config
    ? { ...options, config: merge(configBytes(options.config) ?? new Uint8Array(), config) }
    : options;
}

export function configBytes(config: SessionOptions["config"]): Uint8Array | undefined {
  return config === undefined || config instanceof Uint8Array ? config : encode("ConfigProto", config);
}

/** A ConfigProto with only `operation_timeout_in_ms`. */
function operationTimeout(milliseconds: number): Uint8Array {
  return new WireWriter().int(fields.ConfigProto.operation_timeout_in_ms, milliseconds).finish();
}

export function checkRunOptions(attempt: string, options: AsyncRunOptions, known: readonly string[]): void {
  checkOptions(attempt, options, known);
  const { timeout, onMetadata, signal } = options;
  if (timeout !== undefined && !(typeof timeout === "number" && timeout > 0 && timeout <= LONGEST_TIMEOUT)) {
    throw invalid(
      `Cannot ${attempt}: timeout must be over 0 and at most ${LONGEST_TIMEOUT} milliseconds, not ${show(timeout)}`,
    );
  }
  if (onMetadata !== undefined && typeof onMetadata !== "function")
    throw invalid(`Cannot ${attempt}: onMetadata must be a function, not ${show(onMetadata)}`);
  if (signal !== undefined && !(signal instanceof AbortSignal))
    throw invalid(`Cannot ${attempt}: signal must be an AbortSignal, not ${show(signal)}`);
}

/** The caller's RunOptions as bytes of our own. */
export function runOptionBytes({ options }: RunOptions): Uint8Array | undefined {
  if (options === undefined) return undefined;
  return options instanceof Uint8Array ? new Uint8Array(options) : encode("RunOptions", options);
}

/** A serialized RunOptions with its `timeout_in_ms` set. */
export function withTimeout(
  bytes: Uint8Array | undefined,
  timeout: number | undefined,
): Uint8Array | undefined {
  if (timeout === undefined) return bytes;
  // To TensorFlow, 0 means no limit.
  const field = new WireWriter()
    .int(fields.RunOptions.timeout_in_ms, Math.max(1, Math.ceil(timeout)))
    .finish();
  return bytes ? merge(bytes, field) : field;
}

/** Of two messages end to end, a parser takes the fields of the second over those of the first. */
function merge(first: Uint8Array, second: Uint8Array | undefined): Uint8Array {
  if (!second) return first;
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}
