/** Sends a server that this suite started more requests than it takes, for a fixed time. Prints what came of it. */
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import process from "node:process";

const CLIENTS = 256;
const [seconds, model, ...runtime] = process.argv.slice(2) as [string, string, ...string[]];
const cli = new URL("../../src/cli/main.ts", import.meta.url).pathname;
const server = spawn(
  runtime[0]!,
  [...runtime.slice(1), cli, "serve", model, "--port", "0", "--max-queue", "32"],
  { stdio: ["ignore", "pipe", "inherit"] },
);
const rss = () =>
  1024 * Number(spawnSync("ps", ["-o", "rss=", "-p", `${server.pid}`], { encoding: "utf8" }).stdout);

try {
  const [line] = await once(server.stdout, "data");
  const url = `${/http:\/\/127\.0\.0\.1:\d+/.exec(`${line}`)![0]}/v1/models/default:predict`;
  const body = JSON.stringify({
    instances: [Array.from({ length: 28 }, () => Array.from({ length: 28 }, () => [0.5]))],
  });
  const statuses: Record<string, number> = {};
  const send = async () => {
    const response = await fetch(url, { method: "POST", body });
    await response.arrayBuffer();
    return response.status;
  };
  const half = async () => {
    const end = performance.now() + 500 * Number(seconds);
    const client = async () => {
      while (performance.now() < end) {
        const status = await send().catch(() => "unanswered");
        statuses[status] = (statuses[status] ?? 0) + 1;
      }
    };
    await Promise.all(Array.from({ length: CLIENTS }, client));
    return rss();
  };
  console.log(JSON.stringify({ half: await half(), end: await half(), statuses }));
} finally {
  server.kill();
}
