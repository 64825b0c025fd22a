/** 64 MB of floats into a tensor and out of it, against one allocation and one copy. */
import { Field } from "../harness/compare.ts";
import { bun, c, deno } from "../harness/launch.ts";

/** A way that copied nothing takes a small part of the time of one that does. */
const NO_COPY = 0.05;

using field = new Field({
  C: c("transfer/peer.c"),
  Bun: bun("transfer/ours.ts"),
  Deno: deno("transfer/ours.ts"),
});

await field.compare("64 MB into a tensor", { work: "in", count: 2 }, [
  ["Bun", "C", 1.2],
  ["Deno", "C", 1.2],
]);
await field.compare("64 MB out of a tensor", { work: "out", count: 2 }, [
  ["Bun", "Bun:slice", 1.2],
  ["Deno", "Deno:slice", 1.2],
]);
await field.compare("64 MB written in place, with tf.allocate", { work: "in", count: 2 }, [
  ["Bun:allocate", "C", 1.2],
  ["Deno:allocate", "C", 1.2],
  ["Bun:allocateOnly", "C"],
  ["Deno:allocateOnly", "C"],
]);
await field.compare("64 MB read in place, with view", { work: "view", count: 2 }, [
  ["Bun", "Bun:slice", NO_COPY],
  ["Deno", "Deno:slice", NO_COPY],
]);
