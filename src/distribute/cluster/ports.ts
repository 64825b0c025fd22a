/** Asking the system about ports, on loopback only. */
import type { AddressInfo } from "node:net";
import process from "node:process";
import { TensorFlowError } from "../../../ffi/error.ts";

/** Throws unless `port` is free, which gRPC would report with no reason. Given 0, it finds a free one. */
export function freePort(attempt: string, port: number): Promise<number> {
  return new Promise((resolve, reject) => {
    const listener = process.getBuiltinModule("node:net").createServer((socket) => socket.destroy());
    listener.once("error", (cause: Error & { code?: string }) => {
      const fault = cause.code === "EADDRINUSE" ? "is in use" : `cannot be opened (${cause.message})`;
      const message = `Cannot ${attempt}: port ${port} ${fault}. Give the task another port`;
      reject(new TensorFlowError("UNAVAILABLE", message, { cause }));
    });
    listener.listen(port, "127.0.0.1", () => {
      const bound = (listener.address() as AddressInfo).port;
      listener.close(() => resolve(bound));
    });
  });
}
