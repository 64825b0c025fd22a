/** The program that tries the library at a path. If that fails, it prints why. */
import process from "node:process";
import { faultInThisProcess } from "./trial.ts";

const fault = faultInThisProcess(process.argv[2]!);
if (fault) {
  console.log(fault);
  process.exitCode = 1;
}
