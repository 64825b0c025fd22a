// Scripts that run in a process of their own, and report what they saw.
import { expect } from "bun:test";
import { runScript } from "./process.ts";

const PRELUDE = `
const report = (value) => console.log(JSON.stringify(value));
const failure = (action) => { try { action(); } catch (error) { return error.code + ": " + error.message; } };
`;

/**
 * Runs a script that must end quietly and well, and gives what it passed to `report`. In the script,
 * `failure(action)` gives "CODE: message" if the action throws.
 */
export function reportOf(source, options) {
  const { status, stdout, stderr } = runScript(PRELUDE + source, options);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return JSON.parse(stdout);
}
