import { cannot } from "../../../ffi/error.ts";
import { checkInteger, refuseStray } from "../../base/options.ts";
import { plus } from "../../graph/sizes.ts";
import { ensure } from "../../library/composite/checks.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { Variable } from "../../variable/variable.ts";
import { checkBatch, zeroVariable } from "../base/batch_state.ts";
import { Module } from "../module.ts";

/** Keys and values, [batch, heads, time, size], and which of them are real, [batch, time]. */
export interface Memory {
  readonly keys: Tensor;
  readonly values: Tensor;
  readonly mask: Tensor | undefined;
}

/** Key of the method by which attention fills a cache. */
export const APPEND: unique symbol = Symbol("append");

/**
 * Keeps the keys and values that one attention layer has seen, so that generation gives it only the new tokens.
 * It changes in place and its shapes never do, so a compiled step is traced once.
 *
 * @example
 * ```ts
 * using attention = new tf.nn.MultiHeadAttention(2, { keyDim: 4, causal: true });
 * using cache = new tf.nn.KeyValueCache(100);
 * attention.forward(tf.ones([1, 5, 8]), { cache });
 * attention.forward(tf.ones([1, 1, 8]), { cache });
 * cache.length.item(); // 6
 * ```
 */
export class KeyValueCache extends Module {
  /** The most positions that it can hold. */
  readonly capacity: number;
  /** How many it holds, which is the position of the next token. Lower it to forget the last ones. */
  readonly length: Variable<"int32">;
  /** The keys, the values and their mask, made at its first use. */
  protected readonly stores: Variable[] = [];

  constructor(capacity: number, ...stray: []) {
    super();
    refuseStray("create KeyValueCache", [capacity], stray);
    this.capacity = checkInteger("create KeyValueCache", "capacity", capacity, [1]);
    this.length = eagerly(() => new Variable(0, { name: "length", dtype: "int32" }));
  }

  /** Empties it, for another batch of the same size. */
  reset(...stray: []): void {
    refuseStray("reset a KeyValueCache", [], stray);
    this.length.assign(0);
  }

  /** @internal Adds to it, and gives all that it holds and where the new part starts. */
  [APPEND]({ keys, values, mask }: Memory): Memory & { offset: Tensor } {
    const offset = this.length.read();
    const end = plus(offset, keys.dim(2)) as Tensor;
    ensure(
      end.lessEqual(this.capacity),
      `its cache holds at most ${this.capacity} positions. Reset it, or make a larger one`,
    );
    const real = mask ?? raw.Fill([keys.dim(0), keys.dim(2)], true);
    // Each has its time on axis 2.
    const parts = [keys, values, real.expandDims(1)];
    const stores = parts.map((part, i) => this.#storeFor(part, i));
    const held = stores.map((store, i) => {
      const bounds = [offset, end].map((at) => raw.Pack([0, 0, at]));
      raw.ResourceStridedSliceAssign(store.handle, bounds[0], bounds[1], [1, 1, 1], parts[i], {
        begin_mask: 3,
        end_mask: 3,
      });
      return store.read();
    });
    this.length.assign(end as Tensor<"int32">);
    const isFilled = raw.Range(0, this.capacity, 1).less(end);
    return { keys: held[0]!, values: held[1]!, mask: held[2]!.squeeze(1).logicalAnd(isFilled), offset };
  }

  #storeFor(part: Tensor, at: number): Variable {
    const shape = (this.stores[at] ? partialShapeOf(part)! : part.shape).with(2, this.capacity);
    this.stores[at] ??= zeroVariable("cache", part.dtype, shape);
    const store = this.stores[at];
    if (String(store.shape.slice(1)) !== String(shape.slice(1)))
      throw cannot("fill a cache", "its cache belongs to another layer");
    checkBatch(part, store);
    return store;
  }
}
