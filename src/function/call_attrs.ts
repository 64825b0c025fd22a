/** The attrs with which a program is called. */
import { WireWriter } from "../../meta/wire.ts";
import { isSoftPlacement } from "../context/devices.ts";
import { ConfigProto, GraphOptions, RewriterConfig } from "../graph/fields.ts";
import type { GivenAttrs } from "../ops/plan.ts";
import type { Program } from "./program.ts";

/** Grappler's time for each op grows with the graph, so past this many ops it makes one pass, not two. */
const MANY_OPS = 4000;

const XLA = { _XlaMustCompile: true };
const made: GivenAttrs[] = [];

/** Grappler optimises a function only if its call has a `config_proto`, even an empty one. */
export function callAttrs({ trace }: Program, xla: boolean): GivenAttrs {
  if (xla) return XLA;
  const [isSoft, isLarge] = [isSoftPlacement(), trace.entries.length > MANY_OPS];
  const key = 2 * Number(isSoft) + Number(isLarge);
  made[key] ??= { config_proto: config(isSoft, isLarge) };
  return made[key];
}

/** Its bytes are all ASCII. As a string, it lets the call be remembered. */
function config(isSoft: boolean, isLarge: boolean): string {
  const config = new WireWriter();
  // A function takes no notice of the context's own setting.
  if (isSoft) config.int(ConfigProto.allow_soft_placement, 1);
  if (isLarge) {
    const rewriter = new WireWriter().int(RewriterConfig.meta_optimizer_iterations, 1);
    config.bytes(ConfigProto.graph_options, new WireWriter().bytes(GraphOptions.rewrite_options, rewriter));
  }
  return new TextDecoder().decode(config.finish());
}
