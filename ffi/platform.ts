import process from "node:process";
import { TensorFlowError } from "./error.ts";

/** An operating system and a processor that the package runs on. */
export interface Platform {
  readonly os: "linux" | "darwin";
  readonly arch: "x64" | "arm64";
}

/**
 * The platform of this process. Any other is refused: the symbol tables spell out how C passes small
 * structs on these four, and a call made the same way elsewhere would corrupt memory.
 */
export function supportedPlatform(os: string = process.platform, arch: string = process.arch): Platform {
  if ((os === "linux" || os === "darwin") && (arch === "x64" || arch === "arm64")) return { os, arch };
  const advice = os === "win32" ? ". On Windows, use WSL 2" : "";
  throw new TensorFlowError(
    "UNIMPLEMENTED",
    `Cannot use TensorFlow on ${os} ${arch}: tensorflow-ffi runs on Linux and macOS, on x64 and arm64${advice}`,
  );
}
