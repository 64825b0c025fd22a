/** TensorFlow's report of a failed op, reworded for the caller. */
import { cannot, type ErrorCode, type TensorFlowError } from "../../ffi/error.ts";
import { currentDevice } from "../context/devices.ts";
import type { Call } from "./plan.ts";

export function explainFailure(
  call: Call,
  { code, message }: { code: ErrorCode; message: string },
): TensorFlowError {
  const op = call.def.name;
  const problem = message.includes("Could not find device for node")
    ? noKernel(call, message)
    : tidyMessage(message, op);
  return cannot(`run ${op}`, problem, { code, op });
}

/** `Assert` puts each part of a guard's message in brackets: text and numbers by turns. Its node means nothing to users. */
const GUARD_ASSERTION = /assertion failed: \[Cannot run (.*)\](?:\n\t \[\[.*\]\])*/g;

function joinAssertion(_: string, parts: string): string {
  return parts
    .replace(/(shape )?\] \[([-\d .]*)\] \[/g, (_, shape: string | undefined, numbers: string) =>
      shape ? `shape [${numbers.replaceAll(" ", ", ")}]` : numbers,
    )
    .replace(/\\(["'])/g, "$1");
}

/** Takes out the markers that only Python's error handling reads. */
export function tidyMessage(message: string, op = ""): string {
  return message
    .replace(GUARD_ASSERTION, joinAssertion)
    .replace(/\{\{function_node [^}]*\}\} ?/g, "")
    .replaceAll(`\n\t [[{{node ${op}}}]]`, "")
    .replace(/\{\{node ([^}]*)\}\}/g, "node $1")
    .trim();
}

function noKernel({ def, attrs }: Call, message: string): string {
  if (message.includes("<no registered kernels>"))
    return "this build of libtensorflow defines the op, but has no kernel for it";
  const types = def.attrs
    .filter((attr) => attr.type === "type")
    .map((attr) => `${attr.name}=${attrs[attr.name]}`);
  const where = currentDevice() || "any device here";
  return (
    `it has no kernel${types.length > 0 ? ` for ${types.join(", ")}` : ""} on ${where}. ` +
    `tf.opKernels("${def.name}") lists those that it has`
  );
}
