/** The gradient of a traced loop: a second loop, which pops the residuals that the first one pushed. */
import { zerosLike } from "../autodiff/rules/steps.ts";
import { type Backward, dense, gradientType } from "../autodiff/step.ts";
import { shapeOf } from "../graph/sizes.ts";
import { raw } from "../ops/raw.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { zeroGradient } from "./branch.ts";
import type { Loop } from "./loop.ts";
import { canSeed, type Split } from "./split.ts";
import { describe, listShape, typeOf, type ValueType } from "./value_type.ts";

const { AddN, Greater, Sub, TensorListPopBack } = raw;

/** A "place" indexes the values of one forward step: the state, the captures, then the outputs of the body. */
export interface ForwardLoop {
  readonly split: Split;
  /** The places that have a list. The loop's outputs are its state, its count of steps, and these lists. */
  readonly kept: readonly number[];
  readonly valueTypes: readonly ValueType[];
  /** Which parts of the state have a gradient. */
  readonly isCarried: readonly boolean[];
}

const add = (a: Tensor | null | undefined, b: Tensor): Tensor => (a ? AddN([a, b]) : b);

export function loopBackward(
  { split, kept, valueTypes, isCarried }: ForwardLoop,
  runLoop: (state: Tensor[], loop: Loop) => Tensor[],
): Backward {
  const size = isCarried.length;
  return ({ inputs, outputs }, grads, asked) => {
    const wanted = [...isCarried, ...asked.slice(size)];
    // For a second derivative, a list has a gradient too: a list with one for each value that was pushed.
    const listGrads = grads.slice(size + 1);
    const seededPlaces = kept.filter((place, i) => listGrads[i] && canSeed(valueTypes[place]!));
    const seeded = valueTypes
      .slice(inputs.length)
      .map((_, i) => isCarried[i] || seededPlaces.includes(inputs.length + i));
    const reached = split.connected(seeded, wanted);
    // The backward state: a gradient for each of these inputs, the count, the lists, and the lists' gradients.
    const places = wanted.flatMap((_, place) =>
      (place < size ? isCarried[place] : reached[place]) ? place : [],
    );
    const start = (place: number) => {
      if (place >= size) return zeroGradient(inputs[place]!);
      return grads[place] ? dense(grads[place]) : zerosLike(outputs[place]!);
    };
    const extras = [
      ...outputs.slice(size),
      ...seededPlaces.map((place) => dense(listGrads[kept.indexOf(place)]!)),
    ];

    const body = (state: Tensor[]): Tensor[] => {
      const [count, ...lists] = state.slice(places.length);
      const values: (Tensor | undefined)[] = inputs.map((input, place) => (place < size ? undefined : input));
      const seeds: Tensor[] = [];
      const popped = [...kept, ...seededPlaces].map((place, i) => {
        const type = valueTypes[place]!;
        const shape = i < kept.length ? listShape(type.shape) : shapeOf(values[place]!);
        const [rest, value] = TensorListPopBack(lists[i], shape, { element_dtype: type.dtype });
        (i < kept.length ? values : seeds)[place] = describe(value, type);
        return rest;
      });
      const upstream = seeded.map((_, i) => {
        const carried = i < size ? state[places.indexOf(i)] : undefined;
        const seed = seeds[inputs.length + i];
        return (seed ? add(carried, seed) : carried) ?? null;
      });
      const found = split.pull({ values, grads: upstream, wanted }, (backward, args) =>
        backward.replay(args),
      );
      const next = places.map((place, i) => {
        const gradient = found[place] && dense(found[place]);
        if (place >= size) return AddN([state[i], gradient]);
        return seeds[place]
          ? add(gradient, seeds[place])
          : (gradient ?? zerosLike(values[place] ?? state[i]!));
      });
      return [...next, Sub(count, 1), ...popped];
    };
    const final = runLoop([...places.map(start), ...extras], {
      name: "whileLoop_backward",
      types: [
        ...places.map((place) => (place < size ? valueTypes[place]! : gradientType(inputs[place]!))),
        ...extras.map(typeOf),
      ],
      condition: (state) => Greater(state[places.length], 0),
      body,
    });
    return inputs.map((_, place) => final[places.indexOf(place)] ?? null);
  };
}
