/** Folds a dataset into one value. */
import { invalid } from "../../ffi/error.ts";
import { callSync, refuseAsync } from "../base/options.ts";
import { currentBuilder } from "../graph/builder.ts";
import { raw } from "../ops/raw.ts";
import { eagerly } from "../ops/state.ts";
import { commonShape } from "../tensor/convert.ts";
import { tidy } from "../tensor/scope.ts";
import { disposable } from "../tensor/structure.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { isSameKind } from "./components.ts";
import { componentsOf, Layout } from "./element.ts";
import { type Callback, ElementFunction } from "./element_function.ts";
import { refuseWhileTracing } from "./iterate.ts";
import type { Pipeline } from "./pipeline.ts";

const ATTEMPT = "reduce a dataset";

export function reduce(input: Pipeline, initial: unknown, f: Callback): unknown {
  refuseAsync("reduce", f);
  const run = () => {
    const { layout: first, components } = componentsOf(ATTEMPT, initial);
    const { step, layout } = traceStep(first, input.layout, f);
    using _ = step;
    if (currentBuilder() && input.handle)
      return layout.pack(natively(input.handle, components, step, layout));
    refuseWhileTracing(ATTEMPT);
    if (input.count() === Infinity) throw invalid(`Cannot ${ATTEMPT}: it is endless. Use take first`);
    if (input.handle && input.observers.length === 0)
      return layout.pack(natively(input.handle, components, step, layout));
    const pass = { isAsync: false, closing: [] };
    let state = components;
    for (const element of input.open(pass))
      state = step.call([...state, ...(element as Tensor[])], pass).next().value as Tensor[];
    return layout.pack(state);
  };
  return disposable(tidy(currentBuilder() ? run : () => eagerly(run)));
}

function natively(dataset: Tensor, state: Tensor[], step: ElementFunction, { attrs }: Layout): Tensor[] {
  return raw.ReduceDataset(dataset, state, step.captures, { ...attrs, f: step.function });
}

/** Where the function changes a size of the state, it is traced again with that size unknown. */
function traceStep(state: Layout, element: Layout, f: Callback): { step: ElementFunction; layout: Layout } {
  const both = new Layout([state.template, element.template], [...state.types, ...element.types]);
  let layout = state;
  const step = new ElementFunction("reduce", both, (components) => {
    const result = callSync("reduce", () => f(...(both.pack(components) as never[])));
    const next = componentsOf(`${ATTEMPT} to what the function returns`, result);
    const order = state.leavesOf(next.layout.template, `${ATTEMPT}: what the function returns`) as number[];
    const types = order.map((at) => next.layout.types[at]);
    if (!types.every((type, i) => type && isSameKind(type, state.types[i]!)))
      throw invalid(
        `Cannot ${ATTEMPT}: the state starts as ${state}, and the function returns ${next.layout}`,
      );
    layout = state.withShapes((shape, i) => commonShape(shape, types[i]!.shape));
    return order.map((at) => next.components[at]!);
  });
  if (`${layout}` === `${state}`) return { step, layout };
  step[Symbol.dispose]();
  return traceStep(layout, element, f);
}
