import type { NodeAdditions } from "tensorflow-ffi/tfjs" with { "resolution-mode": "import" };

export * from "@tensorflow/tfjs";

export const node: NodeAdditions["node"];
export const io: NodeAdditions["io"];
export const version: NodeAdditions["version"];
