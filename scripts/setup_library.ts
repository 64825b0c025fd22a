// Installs libtensorflow if the search finds none.
import process from "node:process";
import { TensorFlowError } from "../ffi/error.ts";
import { installIfMissing } from "../ffi/install/install.ts";
import { progressBar } from "../ffi/install/progress.ts";

try {
  await installIfMissing({ onMessage: console.error, onProgress: progressBar(process.stderr) });
} catch (error) {
  if (!(error instanceof TensorFlowError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
