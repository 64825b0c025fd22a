/** A compiled function's arguments: which are its inputs, and which choose its trace. */

import { invalid } from "../../ffi/error.ts";
import { checkPartialShape } from "../../meta/attrs.ts";
import { type DType, isDType } from "../../meta/dtypes.ts";
import { show, showShape } from "../../meta/show.ts";
import type { Shape } from "../ops/types.ts";
import { asTensor, compatibleShapes } from "../tensor/convert.ts";
import { type IsLeaf, leavesLike, leavesOf, mapLeaves, type Structure } from "../tensor/structure.ts";
import { partialShapeOf, Tensor } from "../tensor/tensor.ts";
import { isTypedArray } from "../tensor/values.ts";
import { typeOf, type ValueType } from "./value_type.ts";

/** The dtype and shape of an input. `null` or -1 is an unknown size, and no shape an unknown rank. */
export interface TensorSpec {
  readonly dtype: DType;
  readonly shape?: Shape;
}

/** One call's arguments. The tensors that were made for it belong to the innermost `tidy`. */
export interface Bound {
  /** Equal for the calls that one trace can serve. */
  readonly key: string;
  readonly inputs: Tensor[];
  types(): readonly ValueType[];
  /** The arguments, with these in the place of the inputs. */
  withInputs(params: readonly Tensor[]): unknown[];
}

const identities = new WeakMap<WeakKey, number>();
let identityCount = 0;

function keyOf(leaf: unknown): string {
  if (leaf instanceof Tensor) {
    const { dtype, shape, contents } = typeOf(leaf);
    return contents
      ? `${dtype} ${shape} of ${contents.dtype} ${contents.shape} ${contents.trainable}`
      : `${dtype} ${shape}`;
  }
  if ((typeof leaf !== "object" && typeof leaf !== "function") || leaf === null) {
    return `:${typeof leaf} ${Object.is(leaf, -0) ? "-0" : String(leaf)}`;
  }
  if (!identities.has(leaf)) identities.set(leaf, ++identityCount);
  return `#${identities.get(leaf)}`;
}

/** Tensors and typed arrays are inputs. Other primitives count by value, and other objects by identity. */
export function bindArguments(args: readonly unknown[]): Bound {
  const inputs: Tensor[] = [];
  const keys = mapLeaves(args, (given) => {
    const leaf = isTypedArray(given) ? asTensor(given, "pass a typed array") : given;
    if (leaf instanceof Tensor) inputs.push(leaf);
    return keyOf(leaf);
  });
  return {
    key: JSON.stringify(keys),
    inputs,
    types: () => inputs.map(typeOf),
    withInputs(params) {
      let next = 0;
      return mapLeaves(args, (leaf) =>
        leaf instanceof Tensor || isTypedArray(leaf) ? params[next++] : leaf,
      ) as unknown[];
    },
  };
}

const isSpec: IsLeaf = (value) => typeof (value as Partial<TensorSpec>).dtype === "string";

/** One nested spec for each argument. Every call then shares one trace. */
export class Signature {
  readonly #specs: readonly Structure<TensorSpec>[];
  readonly #types: readonly ValueType[];
  readonly #name: string;

  constructor(name: string, specs: readonly Structure<TensorSpec>[]) {
    const refuse = (problem: string): never => {
      throw invalid(`Cannot compile ${name}: in its signature, ${problem}`);
    };
    if (!Array.isArray(specs))
      refuse(`it takes an array with one { dtype, shape } for each argument, not ${show(specs)}`);
    this.#name = name;
    this.#specs = mapLeaves(specs, (spec) => spec, isSpec) as Structure<TensorSpec>[];
    this.#types = (leavesOf(specs, isSpec) as (TensorSpec | undefined)[]).map((spec) => ({
      dtype: isDType(spec?.dtype)
        ? spec.dtype
        : refuse(`${show(spec?.dtype ?? spec)} is not a dtype, nor a { dtype, shape }`),
      shape: checkPartialShape(spec!.shape ?? null, (problem) => refuse(`a shape ${problem}`)),
    }));
  }

  /** With no values: for a trace that is made ahead of any call. */
  unbound(): Bound {
    return {
      key: "",
      inputs: [],
      types: () => this.#types,
      withInputs: (params) => {
        let next = 0;
        return mapLeaves(this.#specs, () => params[next++], isSpec) as unknown[];
      },
    };
  }

  bind(args: readonly unknown[]): Bound {
    const attempt = `call ${this.#name}`;
    const inputs = leavesLike(this.#specs, args, { what: `${attempt}: its arguments`, isLeaf: isSpec }).map(
      (leaf, i) => {
        const { dtype, shape } = this.#types[i]!;
        const input = leaf instanceof Tensor ? leaf : asTensor(leaf, `${attempt}: input ${i}`, dtype);
        if (input.dtype === dtype && compatibleShapes(shape, partialShapeOf(input))) return input;
        throw invalid(
          `Cannot ${attempt}: input ${i} is ${input.dtype} ${showShape(partialShapeOf(input))}, and the signature has ${dtype} ${showShape(shape)}`,
        );
      },
    );
    return { ...this.unbound(), inputs };
  }
}
