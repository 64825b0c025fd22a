/**
 * One side of a comparison: a process that stays alive, so that rounds can be interleaved. It reads
 * "WORK COUNT" lines, and answers each with the seconds taken and its resident bytes.
 */
import { type ChildProcess, spawn } from "node:child_process";
import { createInterface } from "node:readline";

export interface Command {
  command: string[];
  env?: Record<string, string>;
}

/** A command line, or the reason why that contestant is absent. */
export type Launch = Command | { absent: string };

/** A contestant that takes longer over one answer is ended, so that it cannot hold up the other suites. */
export const PATIENCE_MS = 90_000;

export function environment({ env }: Command): NodeJS.ProcessEnv {
  return { ...process.env, TF_CPP_MIN_LOG_LEVEL: "3", NO_COLOR: "1", ...env };
}

export interface Sample {
  seconds: number;
  rss: number;
}

export class Contestant implements Disposable {
  readonly name: string;
  readonly absent: string | undefined;
  readonly #child: ChildProcess | undefined;
  readonly #answers: AsyncIterator<string> | undefined;
  #log = "";

  constructor(name: string, launch: Launch) {
    this.name = name;
    if ("absent" in launch) {
      this.absent = launch.absent;
      return;
    }
    const [command, ...args] = launch.command;
    const log = (chunk: unknown) => {
      this.#log = (this.#log + chunk).slice(-4000);
    };
    this.#child = spawn(command!, args, { env: environment(launch) }).on("error", log);
    this.#child.stdin!.on("error", log);
    this.#child.stderr!.on("data", log);
    this.#answers = createInterface(this.#child.stdout!)[Symbol.asyncIterator]();
  }

  async run(work: string, count: number): Promise<Sample> {
    this.#child!.stdin!.write(`${work} ${count}\n`);
    const timer = setTimeout(() => this.#child!.kill("SIGKILL"), PATIENCE_MS);
    const { value } = await this.#answers!.next();
    clearTimeout(timer);
    const [seconds = NaN, rss = NaN] = String(value).split(" ").map(Number);
    if (Number.isNaN(seconds))
      throw new Error(`${this.name} failed at ${work}: ${value ?? ""}\n${this.#log}`);
    return { seconds, rss };
  }

  [Symbol.dispose](): void {
    this.#child?.stdin?.end();
  }
}
