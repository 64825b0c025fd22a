export * as fs from "./fs.ts";
