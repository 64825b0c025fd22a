import { spawn } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { cannot } from "../error.ts";
import { foldersFromEnv } from "../locate.ts";

const QUOTED_LINES = 15;

/** The path of the quickest conda client on PATH, if there is any. */
export function findCondaClient(): string | undefined {
  const folders = foldersFromEnv("PATH");
  return ["micromamba", "mamba", "conda"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(isProgram);
}

/** Creates a prefix that holds packages from conda-forge, whatever channels the user has set up. */
export async function createPrefix(
  client: string,
  options: { prefix: string; specs: string[] },
): Promise<void> {
  const { prefix, specs } = options;
  const channel = ["--override-channels", "--channel", "conda-forge"];
  // The client prints screens about linking and activation. Only the end of it, after a failure, is of use.
  let output = "";
  const failure = await new Promise<string | undefined>((resolve) => {
    const child = spawn(client, ["create", "--yes", "--prefix", prefix, ...channel, ...specs], {
      cwd: dirname(prefix),
      stdio: ["ignore", "pipe", "pipe"],
    })
      .on("error", (error) => resolve(`did not start (${error.message})`))
      .on("close", (status, signal) =>
        resolve(status === 0 ? undefined : `ended with ${signal ?? `status ${status}`}`),
      );
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  });
  if (!failure) return;
  const lastLines = output.trim().split("\n").slice(-QUOTED_LINES).filter(Boolean);
  const reason = [`${basename(client)} ${failure}`, ...lastLines].join("\n  ");
  throw cannot(`install ${specs[0]} from conda-forge`, reason, { code: "UNAVAILABLE" });
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
