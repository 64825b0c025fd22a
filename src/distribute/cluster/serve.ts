/** A server in this process. */
import { guardExit } from "../../../ffi/exit.ts";
import { checked } from "../../../ffi/status.ts";
import { cluster } from "../../../ffi/symbols/cluster.ts";

export const START = "start a server";

/** Opens the port of a serialized ServerDef, and serves until the process ends: nothing else can stop it. */
export function serve(serverDef: Uint8Array): void {
  const server = checked(START, (status) => cluster.TF_NewServer(serverDef, serverDef.length, status));
  checked(START, (status) => cluster.TF_ServerStart(server, status));
  guardExit(() => true);
}
