/** Makes a plausible call up from an OpDef. */
import type { DType } from "../../meta/dtypes.ts";
import { type ArgDef, type AttrDef, attrKey, inferredAttrs, isList, type OpDef } from "../../meta/op_def.ts";
import type { Random } from "./random.ts";
import type { Operand, Trial } from "./trial.ts";

/** The only made-up strings. As paths, they stay inside the working directory. */
export const NAMES = ["a", "b", "1"];

const USUAL: readonly DType[] = ["float32", "int32", "int64", "string", "quint8", "qint32"];
const SCALAR_NAMES =
  /^(lr|l1|l2|rho|alpha|beta|epsilon|momentum|num_|min|max|alg|axis|index|size|count|step|tag)|_(min|max|size|power|decay)$/;
/** By the op's name, then a space and the input's. */
const HANDLE_KINDS: readonly [RegExp, Operand["within"]][] = [
  [/Table/, "table"],
  [/TensorArray/, "array"],
  [/TensorList/, "list"],
  [/CSR|SparseMatrix/, "matrix"],
  [/ writer$/, "writer"],
  [/ queue_handle$|^Queue/, "queue"],
  [/^Reader/, "reader"],
  [/ (iterator|resource_handle)$/, "iterator"],
  [/^ResourceAccumulator(?!Take)/, "accumulator"],
  [/^Optional/, "optional"],
];

function dtypeFor({ allowed, default: usual }: AttrDef, random: Random): DType {
  if (typeof usual === "string" && random.below(4) > 0) return usual as DType;
  const choices = USUAL.filter((dtype) => allowed?.includes(dtype) ?? true);
  return (random.below(4) > 0 ? choices[0] : random.pick(choices)) ?? (random.pick(allowed!) as DType);
}

function attrValue(attr: AttrDef, random: Random, shape: number[]): unknown {
  const one = () => {
    if (attr.type.includes("type")) return dtypeFor(attr, random);
    if (attr.type.includes("shape")) return shape;
    if (attr.type.includes("string")) return random.pick(attr.allowed ?? NAMES);
    if (attr.type.includes("bool")) return random.below(2) === 0;
    return Math.max(attr.minimum ?? 1, 1);
  };
  if (!attr.type.startsWith("list")) return one();
  return attr.type === "list(int)" ? new Array(attr.minimum || 4).fill(1) : [one()];
}

export function invent(def: OpDef, random: Random): Trial {
  const shape = Array.from({ length: random.pick([0, 1, 1, 2, 2, 3, 4, 4, 5]) }, () => 2);
  const inferred = inferredAttrs(def);
  const chosen = new Map(def.attrs.map((attr) => [attr.name, attrValue(attr, random, shape)]));

  function operand(arg: ArgDef): Operand {
    const dtype = (arg.dtype ?? [chosen.get((arg.typeAttr ?? arg.typeListAttr)!)].flat()[0]) as DType;
    if (dtype === "resource" || dtype === "variant") {
      const kind = HANDLE_KINDS.find(([pattern]) => pattern.test(`${def.name} ${arg.name}`))?.[1];
      const within = kind ?? (dtype === "resource" ? "variable" : "dataset");
      if (/^(Stateful|Rng)/.test(def.name)) return { dtype: "int64", shape: [3], values: [1], within };
      const held = (chosen.get("dtype") ?? chosen.get("T") ?? "float32") as DType;
      return { dtype: held, shape, values: [1], within };
    }
    if (dtype === "string") return { dtype, shape: random.pick([[], [], [1], shape]), values: NAMES };
    const likely = SCALAR_NAMES.test(arg.name) ? [] : dtype.startsWith("int") ? [2] : shape;
    return {
      dtype,
      shape: random.below(5) > 0 ? likely : random.pick([[], [1], [2], [2, 2], shape]),
      values: random.pick([[1], [1], [0, 1], [2]]),
    };
  }

  const inputs = def.inputs.map((arg) => [arg.name, isList(arg) ? [operand(arg)] : operand(arg)]);
  const attrs = def.attrs
    .filter((attr) => attr.default === undefined && !inferred.has(attr.name))
    .map((attr) => [attrKey(attr), chosen.get(attr.name)]);
  return { op: def.name, inputs: Object.fromEntries(inputs), attrs: Object.fromEntries(attrs) };
}
