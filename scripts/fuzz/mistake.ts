/** Makes one ordinary mistake in a call. Numbers stay small, which caps what a call can allocate. */
import { type AttrDef, attrKey, inferredAttrs, type OpDef } from "../../meta/op_def.ts";
import { NAMES } from "./invent.ts";
import type { Random } from "./random.ts";
import type { Operand, Trial } from "./trial.ts";

const ODD = [-1, -1, 0, 0, -2, -7, 1, 2, 3, 9, 20];

function wrongShape(shape: readonly number[], random: Random): readonly number[] {
  const axis = random.below(shape.length || 1);
  const resized = (size: number) => shape.toSpliced(axis, 1, size);
  const size = shape[axis] ?? 1;
  const ranks = [[], [0], shape.slice(1), shape.slice(0, -1), [1, ...shape], [...shape, 2]];
  return random.pick([...ranks, resized(0), resized(1), resized(size + 1), resized(size * 8)]);
}

function wrongOperand(operand: Operand, random: Random): Operand {
  const { dtype, shape, values } = operand;
  const countsOrIndexes = /^int(32|64)/.test(dtype);
  if (dtype === "string" || random.below(countsOrIndexes ? 2 : 6) > 0)
    return { ...operand, shape: wrongShape(shape, random) };
  const odd = random.pick(ODD);
  return {
    ...operand,
    values: random.pick([[odd], values.toSpliced(random.below(values.length || 1), 1, odd)]),
  };
}

function wrongAttr(attr: AttrDef, value: unknown, random: Random): unknown {
  if (attr.type.startsWith("list")) {
    const list = (value ?? []) as unknown[];
    const item = wrongAttr({ ...attr, type: attr.type.slice(5, -1) as "int" }, undefined, random);
    const changed = list.toSpliced(random.below(list.length || 1), 1, item);
    return random.pick([[], list.slice(1), [...list, item], changed, changed, changed]);
  }
  if (attr.type === "bool") return !value;
  if (attr.type === "shape") return random.pick([null, [], [0], [-1], [3], [2, 3]]);
  if (attr.type === "type") return random.pick(attr.allowed ?? ["float32", "int32", "int64", "string"]);
  if (attr.type === "string") return random.pick(attr.allowed ?? NAMES);
  return random.pick(ODD);
}

export function withMistake(def: OpDef, trial: Trial, random: Random): Trial {
  const inferred = inferredAttrs(def);
  const attrs = def.attrs.filter(({ name }) => !inferred.has(name));
  if (attrs.length > 0 && (def.inputs.length === 0 || random.below(4) === 0)) {
    const attr = random.pick(attrs);
    const key = attrKey(attr);
    return {
      ...trial,
      attrs: { ...trial.attrs, [key]: wrongAttr(attr, trial.attrs[key] ?? attr.default, random) },
    };
  }
  if (def.inputs.length === 0) return trial;
  const { name } = random.pick(def.inputs);
  const arg = trial.inputs[name]!;
  if (!Array.isArray(arg))
    return { ...trial, inputs: { ...trial.inputs, [name]: wrongOperand(arg, random) } };
  const at = random.below(arg.length || 1);
  const list = arg.map((operand, i) => (i === at ? wrongOperand(operand, random) : operand));
  return { ...trial, inputs: { ...trial.inputs, [name]: list } };
}
