// The part of `bun:test` that the suite uses, for Deno. `deno.json` maps the specifier here.
import * as runner from "node:test";

export { expect } from "expect";
export const { before: beforeAll, after: afterAll, beforeEach, afterEach } = runner;

function withModifiers(register) {
  const run = (name, body) => register(name, () => body());
  const skip = (name, body) => register(name, { skip: true }, () => body());
  return Object.assign(run, { skip, skipIf: (condition) => (condition ? skip : run) });
}

export const test = withModifiers(runner.test);
export const describe = withModifiers(runner.describe);
