/** Sessions whose engine is a server. gRPC waits for a missing one for ever, so every call gets a deadline. */
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { cString, Slots } from "../../../ffi/memory.ts";
import { native } from "../../../ffi/runtime/native.ts";
import { checked, status, takeFailure } from "../../../ffi/status.ts";
import { cluster } from "../../../ffi/symbols/cluster.ts";
import { sessions } from "../../../ffi/symbols/session.ts";
import { show } from "../../../meta/show.ts";
import { checkOptions } from "../../base/options.ts";
import { takeDeviceList } from "../../context/devices.ts";
import { Graph, graphHandle } from "../graph.ts";
import { connectTimeoutOf, isRemote, type SessionOptions, withConnectOptions } from "./options.ts";

/** The options of `Session.reset`. */
export interface ResetOptions extends Pick<SessionOptions, "config" | "connectTimeout"> {
  /** The resource containers to clear. By default, the default one. */
  containers?: readonly string[];
}

/** Throws unless the target, and the tasks that a session on it would use, answer in time. */
export function checkReachable(attempt: string, options: SessionOptions): void {
  using graph = new Graph();
  const probe = withConnectOptions(attempt, options, (made) =>
    checked(attempt, (status) => sessions.TF_NewSession(graphHandle(graph).pointer, made, status)),
  );
  const list = sessions.TF_SessionListDevices(probe, status());
  const failure = takeFailure();
  takeDeviceList(list);
  sessions.TF_CloseSession(probe, status());
  sessions.TF_DeleteSession(probe, status());
  takeFailure();
  if (failure) throw explain(attempt, options, failure);
}

export function resetTarget(target: string, options: ResetOptions): void {
  const attempt = "reset the target";
  if (!isRemote(target))
    throw invalid(`Cannot ${attempt}: a target looks like "grpc://host:2222", not ${show(target)}`);
  checkOptions(attempt, options, ["containers", "config", "connectTimeout"]);
  const { containers = [], ...rest } = options;
  if (!Array.isArray(containers) || containers.some((name) => typeof name !== "string"))
    throw invalid(`Cannot ${attempt}: containers must be an array of names, not ${show(containers)}`);
  const names = containers.map(cString);
  // One block holds the pointers and then the names, so that all stay alive and in place together.
  const block = new Slots(names.reduce((slots, name) => slots + 1 + Math.ceil(name.length / 8), 0));
  let at = 8 * names.length;
  for (const [i, name] of names.entries()) {
    block.bytes.set(name, at);
    block.setPointer(i, native.addressOf(block.bytes.subarray(at)));
    at += name.length;
  }
  const failure = withConnectOptions(attempt, { ...rest, target }, (made) => {
    cluster.TF_Reset(made, block.bytes, names.length, status());
    return takeFailure();
  });
  if (failure) throw explain(attempt, { ...rest, target }, failure);
}

function explain(
  attempt: string,
  options: SessionOptions,
  { code, message }: NonNullable<ReturnType<typeof takeFailure>>,
): TensorFlowError {
  if (code !== "DEADLINE_EXCEEDED" && code !== "UNAVAILABLE")
    return new TensorFlowError(code, `Cannot ${attempt}: ${message}`);
  return new TensorFlowError(
    "UNAVAILABLE",
    `Cannot ${attempt}: ${options.target}, or a task that it waits for, did not answer within ` +
      `${connectTimeoutOf(attempt, options)} ms. Start the servers, or raise connectTimeout`,
  );
}
