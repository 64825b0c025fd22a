/** Guards for the ops that read or update variables. */
import type { DType } from "../../../meta/dtypes.ts";
import type { PartialShape } from "../../../meta/op_def.ts";
import { showShape } from "../../../meta/show.ts";
import { type Guard, inputsNamed, refuse, type Site, say, wrongShape } from "./site.ts";
import { atMost, either, equal, times, Value } from "./values.ts";

/** A variable's value, of which only the shape is of use: known, or else `asked` of the handle. */
class Held extends Value {
  readonly dtype: DType = "float32";
  readonly shape: PartialShape;
  readonly #asked: Value | undefined;

  constructor(shape: PartialShape, asked?: Value) {
    super();
    this.shape = shape;
    this.#asked = asked;
  }

  protected override get sizes(): Value {
    return this.#asked!;
  }
}

/** From the handle where that says it all. A variable with no value yet is for the op itself to report. */
function held(site: Site, handle: Value): Value | undefined {
  const declared = handle.contents()?.shape;
  if (declared?.includes(-1) === false) return new Held(declared);
  const asked = site.ask("VariableShape", [handle], { out_type: "int64" });
  const sizes = asked?.elements();
  if (sizes) return new Held(Array.from(sizes, Number));
  return asked && new Held(null, asked);
}

/** The handles that have been read without fault, and as what. */
let verified = new WeakMap<object, DType>();

/** A destroyed variable's name may come back with another dtype, under the old handles. */
export const forgetDTypes: Guard = () => {
  verified = new WeakMap();
};

/** Every variable that the op is given holds the dtype that the op works in. */
export const variablesMatch: Guard = (site, inputs) => {
  const dtype = (site.call.attrs.dtype ?? site.call.attrs.T) as DType;
  for (let at = 0; at < inputs.length; at++) {
    const [input, arg] = [inputs[at]!, site.call.def.inputs[at]!];
    if (arg.dtype !== "resource") continue;
    let found: string = input.contents()?.dtype ?? dtype;
    const { identity } = input;
    if (found === dtype && identity && verified.get(identity) !== dtype) {
      // A handle can claim one dtype and name a variable of another. A read does check.
      const failure = site.failureOf("ReadVariableOp", [input], { dtype });
      if (!failure) verified.set(identity, dtype);
      else if (failure.includes("wrong dtype")) found = "another dtype";
    }
    if (found !== dtype) refuse(site, `${arg.name} holds ${found}, but the op works in ${dtype}`);
  }
};

export const gradHasRows: Guard = (site, inputs) => {
  const [rank, grad] = [held(site, inputs[0]!)?.rank ?? 0, inputsNamed(site, inputs, "grad")[0]!];
  site.unless(atMost(rank, grad.rank))?.(wrongShape("grad", grad, say`rank ${rank}, as var has`));
};

export const updatesFitRows: Guard = (site, [handle, indices, updates]) => {
  const isHarmless = either(equal(updates!.rank, 0), equal(indices!.size, 0));
  const variable = isHarmless === true ? undefined : held(site, handle!);
  if (!variable) return;
  const row = variable.shape?.slice(1);
  const fits = row
    ? equal(updates!.size, times(indices!.size, new Held(row).size))
    : equal(times(updates!.size, variable.dim(0)), times(indices!.size, variable.size));
  site.unless(either(fits, isHarmless))?.(
    wrongShape(
      "updates",
      updates!,
      row && indices!.shape ? `shape ${showShape([...indices!.shape, ...row])}` : "a row for each index",
    ),
  );
};

/** For the one slot whose size an optimizer's kernel does not check. */
export function slotMatches(at: number): Guard {
  return (site, inputs) => {
    const [wanted, found] = [held(site, inputs[0]!), held(site, inputs[at]!)];
    if (!wanted || !found) return;
    site.unless(equal(wanted.size, found.size))?.(
      wrongShape(site.call.def.inputs[at]!.name, found, say`shape ${wanted.shown}, as var has`),
    );
  };
}

export const stateFits: Guard = (site, [handle]) => {
  const state = held(site, handle!);
  if (state) site.unless(atMost(state.size, 3))?.(wrongShape("the state", state, "at most 3 elements"));
};
