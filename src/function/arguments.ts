/** A compiled function's arguments: which are its inputs, and which choose its trace. */

import {
  assemble,
  type CompositeSpec,
  isComposite,
  looseSpec,
  partsOf,
  partTypesOf,
  specOf,
} from "../tensor/composite.ts";
import { asTensor } from "../tensor/convert.ts";
import { mapLeaves } from "../tensor/structure.ts";
import { Tensor } from "../tensor/tensor.ts";
import { isTypedArray } from "../tensor/values.ts";
import { typeOf, type ValueType } from "./value_type.ts";

/** One call's arguments. The tensors that were made for it belong to the innermost `tidy`. */
export interface Bound {
  /** Equal for the calls that one trace can serve. */
  readonly key: string;
  readonly inputs: Tensor[];
  types(): readonly ValueType[];
  /** The arguments, with these in the place of the inputs. */
  withInputs(params: readonly Tensor[]): unknown[];
  /** Set if `types` leave out sizes that are known: the same call with more of them, for code that needs them. */
  readonly stricter?: (() => Bound) | undefined;
  /** Whether it is the user who chose which sizes are unknown. */
  readonly isDeclared?: boolean;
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

/** What a trace assumes of a composite, from the least to the most. Past these, it knows every part's shape. */
const ASSUMPTIONS = [looseSpec, (spec: CompositeSpec) => spec];

/** Tensors and typed arrays are inputs. Other primitives count by value, and other objects by identity. */
export function bindArguments(args: readonly unknown[], level = 0): Bound {
  const assume = ASSUMPTIONS[level];
  const inputs: Tensor[] = [];
  const looseTypes = new Map<number, ValueType>();
  const keyOfLeaf = (given: unknown): unknown => {
    if (isComposite(given)) {
      const spec = assume!(specOf(given));
      for (const [i, type] of partTypesOf(spec).entries()) looseTypes.set(inputs.length + i, type);
      inputs.push(...partsOf(given));
      return `${level} ${JSON.stringify(spec)}`;
    }
    const leaf = isTypedArray(given) ? asTensor(given, "pass a typed array") : given;
    if (leaf instanceof Tensor) inputs.push(leaf);
    return keyOf(leaf);
  };
  const isLeaf = assume && isComposite;
  const key = JSON.stringify(mapLeaves(args, keyOfLeaf, isLeaf));
  return {
    key,
    inputs,
    types: () => inputs.map((input, i) => looseTypes.get(i) ?? typeOf(input)),
    withInputs(params) {
      const rest = params.values();
      const take = () => rest.next().value!;
      const replace = (leaf: unknown) => {
        if (isComposite(leaf)) return assemble(assume!(specOf(leaf)), partsOf(leaf).map(take));
        return leaf instanceof Tensor || isTypedArray(leaf) ? take() : leaf;
      };
      return mapLeaves(args, replace, isLeaf) as unknown[];
    },
    stricter: looseTypes.size > 0 ? () => bindArguments(args, level + 1) : undefined,
  };
}
