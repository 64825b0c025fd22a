/**
 * Calls off the JS thread under Node. koffi makes them on libuv's pool, which has four threads, serves files too, and
 * is waited for at exit: a call that blocks would hang the process. So on Linux a lane has a thread of its own.
 */
import process from "node:process";
import { bindWithKoffi, type KoffiFunction } from "./koffi.ts";
import type { ForeignSymbol, Lane } from "./native.ts";
import { CallThread } from "./node_thread.ts";

const pooled = new Map<ForeignSymbol, KoffiFunction>();

function callInPool(symbol: ForeignSymbol, args: readonly unknown[]): Promise<unknown> {
  if (!pooled.has(symbol)) pooled.set(symbol, bindWithKoffi(symbol.library, symbol.name, symbol)!);
  return process.getBuiltinModule("node:util").promisify(pooled.get(symbol)!.async)(...(args as []));
}

export function nodeLane(): Lane {
  const thread = process.platform === "linux" ? new CallThread() : undefined;
  return {
    call: (symbol, args) =>
      thread && CallThread.canCall(symbol) ? thread.call(symbol, args as number[]) : callInPool(symbol, args),
    unref: () => thread?.unref(),
  };
}
