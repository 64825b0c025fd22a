import process from "node:process";
import { install } from "../../../ffi/install/install.ts";
import { DEFAULT_VERSION, faultOf } from "../../../ffi/install/options.ts";
import { progressBar } from "../../../ffi/install/progress.ts";
import { type Command, UsageError } from "../command.ts";

const options = {
  version: { type: "string" },
  gpu: { type: "boolean" },
  archive: { type: "boolean" },
  sha256: { type: "string" },
} as const;

/** `tfi install`: fills the user's cache. */
export const command: Command<typeof options> = {
  usage: `Usage: tfi install [--version V] [--gpu] [--archive] [--sha256 HEX]

Puts libtensorflow in your cache and makes it the build in use. It comes from conda-forge if
micromamba, mamba or conda is on PATH, and otherwise, or if that fails, from TensorFlow's own
archive. It must open and load a model first. A cached build that does not is replaced.

Options:
  --version V    2.15.0 or later (default: ${DEFAULT_VERSION} from conda-forge, or the newest archive)
  --gpu          the CUDA build, with the tools that XLA needs (Linux)
  --archive      download the archive even if there is a conda client
  --sha256 HEX   the checksum that the archive must have (implies --archive)

Environment:
  TFI_CACHE_DIR  the cache, as an absolute path
  TFI_MIRROR     a URL to download archives from`,
  options,
  async run({ values, positionals }) {
    if (positionals.length > 0) {
      throw new UsageError(
        "Cannot install libtensorflow: the command takes only options, such as --version V",
      );
    }
    const fault = faultOf(values);
    if (fault) throw new UsageError(`Cannot install libtensorflow: ${fault}`);

    const { version, path, fresh } = await install({
      ...values,
      onMessage: console.error,
      onProgress: progressBar(process.stderr),
    });
    console.log(`libtensorflow ${version} is ${fresh ? "now" : "already"} installed: ${path}`);
    if (process.env.LIBTENSORFLOW_PATH) {
      console.error("LIBTENSORFLOW_PATH is set, and comes before the cache. Unset it to use this build.");
    }
  },
};
