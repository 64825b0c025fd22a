/** Guards for convolutions and pools. With oneDNN on, their kernels check very little. */
import { showShape } from "../../../meta/show.ts";
import { atLeast } from "./rules.ts";
import { type Guard, inputsNamed, refuse, type Site, say, wrongShape } from "./site.ts";
import { atMost, both, either, equal, less, not, plus, times } from "./values.ts";

const rankOf = ({ call }: Site) => (call.def.name.includes("3D") ? 5 : 4);

/** A call's attrs never change, so they are checked once. */
const goodCalls = new WeakSet<object>();

export const windowAttrs: Guard = (site, inputs) => {
  const { call } = site;
  if (goodCalls.has(call)) return;
  const rank = rankOf(site);
  for (const name of ["ksize", "strides", "dilations"]) {
    const list = call.attrs[name] as number[] | undefined;
    if (!list) continue;
    if (list.length !== rank)
      refuse(site, `${name} has ${list.length} values, and must have ${rank}, one for each axis`);
    atLeast(name, 1)(site, inputs);
  }
  const { padding, explicit_paddings } = call.attrs;
  if (padding !== "EXPLICIT" && (explicit_paddings as number[] | undefined)?.length)
    refuse(site, `explicit_paddings is given, so padding must be "EXPLICIT", not "${padding}"`);
  goodCalls.add(call);
};

const POOLED = new Set(["input", "value", "orig_input", "orig_output", "grad"]);

export const poolsImages: Guard = (site, inputs) => {
  const rank = site.call.attrs.data_format === "NCHW_VECT_C" ? 5 : rankOf(site);
  for (let at = 0; at < inputs.length; at++) {
    const { name } = site.call.def.inputs[at]!;
    if (POOLED.has(name))
      site.unless(equal(inputs[at]!.rank, rank))?.(wrongShape(name, inputs[at]!, `rank ${rank}`));
  }
};

/** Each of these inputs is a vector with a value for each axis. */
export function perAxis(names: readonly string[], least: number): Guard {
  return (site, inputs) => {
    for (const name of names) {
      const [vector] = inputsNamed(site, inputs, name);
      if (!vector) continue;
      const { rank, size } = vector;
      // This op alone also takes just the height and the width.
      const isSpatial = site.call.def.name === "Conv2DBackpropInput" && equal(size, 2);
      site.unless(both(equal(rank, 1), either(equal(size, rankOf(site)), isSpatial)))?.(
        wrongShape(name, vector, `${rankOf(site)} elements in a vector`),
      );
      atLeast(name, least)(site, inputs);
    }
  };
}

export const filterMatchesInput: Guard = (site, [input, filter]) => {
  const rank = plus(input!.rank, 1 - (site.call.attrs.batch_dims as number));
  site.unless(equal(filter!.rank, rank))?.(wrongShape("filter", filter!, say`rank ${rank}`));
};

export const filterFitsInput: Guard = (site, [input, filter]) => {
  if (site.call.attrs.padding !== "VALID") return;
  site.unless(both(atMost(filter!.dim(0), input!.dim(1)), atMost(filter!.dim(1), input!.dim(2))))?.(
    say`filter has shape ${filter!.shown}, and must fit in the input of shape ${input!.shown}`,
  );
};

/** The first input holds the shape of what was pooled, and the second is the gradient of the result. */
export const gradFitsPool: Guard = (site, [sizes, grad]) => {
  const { def, attrs } = site.call;
  const [gradName, rank] = [def.inputs[1]!.name, rankOf(site)];
  site.unless(equal(grad!.rank, rank))?.(wrongShape(gradName, grad!, `rank ${rank}`));
  const isEmpty = equal(grad!.size, 0);
  for (const axis of [0, String(attrs.data_format).startsWith("NC") ? 1 : rank - 1]) {
    const size = sizes!.at(axis);
    site.unless(either(equal(grad!.dim(axis), size), isEmpty))?.(
      wrongShape(gradName, grad!, say`size ${size} on axis ${axis}`),
    );
  }
  const window = attrs.padding === "VALID" ? (attrs.ksize as number[]) : [];
  const fits = window.map((size, axis) => atMost(size, sizes!.at(axis))).reduce(both, true);
  site.unless(either(fits, isEmpty))?.(
    `ksize ${showShape(window)} does not fit in the input, so there is no gradient to spread`,
  );
};

/** In a graph, oneDNN aborts on an empty one. Where the shapes show that, a workaround gives the zeros. */
export const gradHasElements: Guard = (site, inputs) => {
  const grad = inputs[2]!;
  if (inputs.some(({ shape }) => shape?.includes(0))) return;
  site.unless(less(0, grad.size))?.(
    "grad has no elements, which this op cannot take where sizes are unknown. Leave out empty batches",
  );
};

export const someWindowFits: Guard = (site, [input, , grad]) => {
  if (!grad!.shape?.includes(0) || input!.shape?.includes(0)) return;
  site.unless(equal(input!.size, 0))?.(
    "out_backprop has no elements, so the filter fitted nowhere in the input",
  );
};

export const argmaxInRange: Guard = (site, [input, , argmax]) => {
  const isHarmless = either(not(equal(input!.rank, 4)), equal(input!.size, 0));
  const count = site.call.attrs.include_batch_in_index
    ? input!.size
    : times(input!.dim(1), times(input!.dim(2), input!.dim(3)));
  const { least, most } = argmax!;
  const problem = (index: typeof least) =>
    say`argmax has the value ${index}, and must be from 0 to ${plus(count, -1)}`;
  site.unless(either(atMost(0, least), isHarmless))?.(problem(least));
  site.unless(either(less(most, count), isHarmless))?.(problem(most));
};
