export * from "../src/tfjs/mod.ts";
