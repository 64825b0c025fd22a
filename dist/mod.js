export * from "../mod.ts";
