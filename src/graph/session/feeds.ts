import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { Operand } from "../../tensor/operand.ts";
import type { TensorRef } from "./run_spec.ts";
import type { FeedValue } from "./values.ts";

/** Values by name, or a Map or an array of pairs, whose keys may be Tensors too. */
export type Feeds = Readonly<Record<string, FeedValue>> | Iterable<readonly [TensorRef, FeedValue]>;

/** What is fed, and with what, in one order. */
export function splitFeeds(feeds: Feeds): [refs: TensorRef[], values: FeedValue[]] {
  const refuse = (found: unknown): never => {
    throw invalid(
      `Cannot run the session: feeds must be values by name, or [tensor, value] pairs, not ${show(found)}`,
    );
  };
  if (typeof feeds !== "object" || feeds === null || feeds instanceof Operand) return refuse(feeds);
  if (!(Symbol.iterator in feeds)) return [Object.keys(feeds), Object.values(feeds)];
  const pairs = Array.from(feeds, (pair) => (Array.isArray(pair) && pair.length === 2 ? pair : refuse(pair)));
  return [pairs.map(([ref]) => ref), pairs.map(([, value]) => value)];
}
