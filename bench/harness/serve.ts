/** A contestant's side of the protocol, for Bun, Deno and Node. */
import process from "node:process";
import { createInterface } from "node:readline";

/** Sets a work up, once, and gives the loop to time. */
export type Work = () => (count: number) => void | Promise<void>;

export async function serve(works: Record<string, Work>): Promise<void> {
  const loops = new Map<string, ReturnType<Work>>();
  for await (const line of createInterface(process.stdin)) {
    const [name = "", count] = line.split(" ");
    const loop = loops.get(name) ?? works[name]!();
    loops.set(name, loop);
    const start = performance.now();
    await loop(Number(count));
    console.log(`${(performance.now() - start) / 1000} ${process.memoryUsage().rss}`);
  }
}
