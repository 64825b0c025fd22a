// Installs libtensorflow if the search finds none.
import process from "node:process";
import { TensorFlowError } from "../ffi/error.ts";
import { locateLibrary } from "../ffi/locate.ts";

function hasLibrary(): boolean {
  try {
    locateLibrary();
    return true;
  } catch (error) {
    // Installing cannot mend a wrong LIBTENSORFLOW_PATH, which comes before the cache.
    if (process.env.LIBTENSORFLOW_PATH || (error as TensorFlowError).code !== "NOT_FOUND") throw error;
    return false;
  }
}

try {
  if (!hasLibrary()) {
    const { command } = await import("../src/cli/commands/install.ts");
    await command.run({ values: {}, positionals: [] });
  }
} catch (error) {
  if (!(error instanceof TensorFlowError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
