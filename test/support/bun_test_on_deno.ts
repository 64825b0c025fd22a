// The part of `bun:test` that the suite uses, for Deno and Node. `deno.json` maps the specifier here.
import * as runner from "node:test";

export { expect } from "expect";

/** What the file that `runTestFile` is loading has asked for. */
let deferred: (() => void)[] | undefined;

const deferring =
  (register) =>
  (...args) =>
    deferred ? void deferred.push(() => register(...args)) : register(...args);

/** Runs a file as a group, so that its hooks stay its own when Node runs several files in one process. */
export async function runTestFile(name, url) {
  const calls = [];
  deferred = calls;
  await import(url).catch((error) => calls.push(() => test("loads", () => Promise.reject(error))));
  deferred = undefined;
  await new Promise((resolve) => {
    runner.describe(name, () => {
      for (const call of calls) call();
      runner.after(resolve);
    });
  });
}

const hook = (register) => deferring((body) => register(() => body()));
export const [beforeAll, afterAll] = [hook(runner.before), hook(runner.after)];
export const [beforeEach, afterEach] = [hook(runner.beforeEach), hook(runner.afterEach)];

function withModifiers(register) {
  const run = deferring((name, body) => register(name, () => body()));
  const skip = deferring((name, body) => register(name, { skip: true }, () => body()));
  return Object.assign(run, { skip, skipIf: (condition) => (condition ? skip : run) });
}

export const test = withModifiers(runner.test);
export const describe = withModifiers(runner.describe);
