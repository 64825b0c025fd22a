export * as nn from "./nn.ts";
