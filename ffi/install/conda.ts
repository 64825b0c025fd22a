import { spawn } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { TensorFlowError } from "../error.ts";
import { foldersFromEnv } from "../locate.ts";

/** The path of the quickest conda client on PATH, if there is any. */
export function findCondaClient(): string | undefined {
  const folders = foldersFromEnv("PATH");
  return ["micromamba", "mamba", "conda"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(isProgram);
}

/** Creates a prefix that holds one package from conda-forge, whatever channels the user has set up. */
export async function createPrefix(client: string, options: { prefix: string; spec: string }): Promise<void> {
  const { prefix, spec } = options;
  const channel = ["--override-channels", "--channel", "conda-forge"];
  const failure = await new Promise<string | undefined>((resolve) => {
    // The client draws its own progress. That goes to stderr, as stdout carries only our result.
    spawn(client, ["create", "--yes", "--prefix", prefix, ...channel, spec], {
      cwd: dirname(prefix),
      stdio: ["ignore", 2, 2],
    })
      .on("error", (error) => resolve(`did not start (${error.message})`))
      .on("exit", (status, signal) =>
        resolve(status === 0 ? undefined : `ended with ${signal ?? `status ${status}`}`),
      );
  });
  if (failure) {
    throw new TensorFlowError(
      "UNAVAILABLE",
      `Cannot install ${spec} from conda-forge: ${basename(client)} ${failure}. ` +
        "Choose another --version, or pass --archive to download TensorFlow's own build",
    );
  }
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
