/** The program of a `Server`'s child process. It reads one line of orders, and answers with one line. */
import { Buffer } from "node:buffer";
import process from "node:process";
import type { ErrorCode, TensorFlowError } from "../../../ffi/error.ts";
import { configure, type Settings } from "../../context/settings.ts";
import { serve } from "./serve.ts";

export interface Orders {
  settings: Settings;
  /** In base64. */
  serverDef: string;
}

export interface Answer {
  failure?: { code: ErrorCode; message: string };
}

function obey({ settings, serverDef }: Orders): Answer {
  try {
    configure(settings);
    serve(Buffer.from(serverDef, "base64"));
    return {};
  } catch (error) {
    const { code = "INTERNAL", message } = error as TensorFlowError;
    return { failure: { code, message } };
  }
}

process
  .getBuiltinModule("node:readline")
  .createInterface({ input: process.stdin })
  .once("line", (line: string) => process.stdout.write(`${JSON.stringify(obey(JSON.parse(line)))}\n`))
  // The system closes the pipe however the parent ends, even by SIGKILL.
  .once("close", () => process.kill(process.pid, "SIGKILL"));
