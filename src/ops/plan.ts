/** What is worked out once for an op, and once for each way of calling it. */
import type { DType } from "../../meta/dtypes.ts";
import { type AttrDef, type Attrs, isList, type OpDef } from "../../meta/op_def.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Guard } from "./guards/site.ts";
import { guardFor } from "./guards.ts";

/** An op with every attr settled, for inputs of certain dtypes. */
export interface Call {
  readonly def: OpDef;
  /** Every attr: given, inferred and default. */
  readonly attrs: Attrs;
  /** Only the attrs that were given or inferred. */
  readonly explicit: Attrs;
  /** How many tensors each input arg has, and each output arg. */
  readonly inputCounts: readonly number[];
  readonly outputCounts: readonly number[];
  /** The dtype of each tensor, with lists spread out. */
  readonly inputTypes: readonly DType[];
  readonly outputTypes: readonly DType[];
  /** The eager executor's native op for this call. */
  prepared: Disposable | undefined;
}

/** The attrs as a caller gave them. */
export type GivenAttrs = Readonly<Record<string, unknown>>;

interface Remembered {
  readonly call: Call;
  readonly keys: readonly string[];
  readonly values: readonly unknown[];
}

/** Calls remembered for each op. A miss costs only a validation. */
const MOST_REMEMBERED = 24;

/** An op's OpDef with the calls seen lately, so that a repeated call is not validated again. */
export class Plan {
  readonly def: OpDef;
  readonly hasListInput: boolean;
  /** The names of its `func` attrs, if it has any. */
  readonly funcAttrs: readonly string[] | undefined;
  readonly guard: Guard | undefined;
  /** For each input arg, the attr that holds its dtype or dtypes. */
  readonly typeAttrs: readonly (AttrDef | undefined)[];
  readonly #remembered: Remembered[] = [];

  constructor(def: OpDef) {
    this.def = def;
    this.hasListInput = def.inputs.some(isList);
    const funcAttrs = def.attrs.filter(({ type }) => type.includes("func")).map(({ name }) => name);
    this.funcAttrs = funcAttrs.length > 0 ? funcAttrs : undefined;
    this.guard = guardFor(def.name);
    this.typeAttrs = def.inputs.map((arg) =>
      def.attrs.find((attr) => attr.name === (arg.typeAttr ?? arg.typeListAttr)),
    );
  }

  /** `counts` is absent for an op with no list input. */
  recall(
    inputs: readonly Tensor[],
    counts: readonly number[] | undefined,
    given: GivenAttrs | undefined,
  ): Call | undefined {
    const remembered = this.#remembered;
    for (let i = 0; i < remembered.length; i++) {
      const entry = remembered[i]!;
      const { call } = entry;
      if (!sameTypes(call.inputTypes, inputs) || !sameAttrs(entry, given)) continue;
      if (counts && !same(call.inputCounts, counts)) continue;
      if (i > 0) [remembered[i - 1], remembered[i]] = [entry, remembered[i - 1]!];
      return call;
    }
    return undefined;
  }

  /** False if the attrs hold something that could change unseen, such as a tensor. */
  remember(call: Call, given: GivenAttrs = {}): boolean {
    const keys = Object.keys(given).filter((key) => key !== "name");
    if (!keys.every((key) => isPlain(given[key]))) return false;
    if (this.#remembered.length === MOST_REMEMBERED)
      this.#remembered.pop()!.call.prepared?.[Symbol.dispose]();
    this.#remembered.unshift({ call, keys, values: keys.map((key) => snapshot(given[key])) });
    return true;
  }

  /** Frees the native ops of a plan that will not be used again. */
  dispose(): void {
    for (const { call } of this.#remembered.splice(0)) call.prepared?.[Symbol.dispose]();
  }
}

function isPlain(value: unknown): boolean {
  if (Array.isArray(value)) return value.every(isPlain);
  return value === null || (typeof value !== "object" && typeof value !== "function");
}

function snapshot(value: unknown): unknown {
  return Array.isArray(value) ? value.map(snapshot) : value;
}

function sameTypes(types: readonly DType[], inputs: readonly Tensor[]): boolean {
  if (types.length !== inputs.length) return false;
  for (let i = 0; i < types.length; i++) if (types[i] !== inputs[i]!.dtype) return false;
  return true;
}

function sameAttrs({ keys, values }: Remembered, given: GivenAttrs | undefined): boolean {
  if (given === undefined) return keys.length === 0;
  let i = 0;
  for (const key in given) {
    if (key === "name") continue;
    if (key !== keys[i] || !same(values[i++], given[key])) return false;
  }
  return i === keys.length;
}

function same(known: unknown, value: unknown): boolean {
  if (!Array.isArray(known)) return Object.is(known, value);
  if (!Array.isArray(value) || value.length !== known.length) return false;
  for (let i = 0; i < known.length; i++) if (!same(known[i], value[i])) return false;
  return true;
}
