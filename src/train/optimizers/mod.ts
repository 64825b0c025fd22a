export * as optimizers from "./namespace.ts";
