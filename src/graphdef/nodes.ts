/** Reading NodeDefs: their attrs and their inputs. */
import { decodeAttr } from "../../meta/attr_value.ts";
import { type Attrs, attrKey, isList, type OpDef } from "../../meta/op_def.ts";
import { encode, type NodeDef } from "../../meta/protos/mod.ts";
import { isControl } from "./tensor_names.ts";

/** The attrs that `def` has, as a caller spells them. The rest are hints, or from a newer TensorFlow. */
export function attrsOf(node: NodeDef, def: OpDef): Attrs {
  const entries = def.attrs.flatMap((attr) => {
    const given = node.attr[attr.name];
    const value = given && decodeAttr(encode("AttrValue", given));
    return value === undefined ? [] : [[attrKey(attr), value] as const];
  });
  return Object.fromEntries(entries);
}

/** Flat inputs, gathered into one argument for each of the op's input args. */
export function argumentsOf<T>(def: OpDef, attrs: Attrs, flat: readonly T[]): (T | T[])[] {
  const rest = [...flat];
  return def.inputs.map((arg) => {
    if (!isList(arg)) return rest.shift()!;
    const name = (arg.numberAttr ?? arg.typeListAttr)!;
    const length = attrs[name] ?? def.attrs.find((attr) => attr.name === name)!.default;
    return rest.splice(0, Array.isArray(length) ? length.length : (length as number));
  });
}

export const controlInputs = (node: NodeDef): string[] => node.input.filter(isControl);

export const dataInputs = (node: NodeDef): string[] => node.input.filter((input) => !isControl(input));

export function byName(nodes: readonly NodeDef[]): Map<string, NodeDef> {
  return new Map(nodes.map((node) => [node.name, node]));
}
