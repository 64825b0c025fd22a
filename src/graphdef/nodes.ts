/** Reading NodeDefs: their attrs and their inputs. */

import { decodeAttr } from "../../meta/attr_value.ts";
import { type Attrs, attrKey, isList, type OpDef } from "../../meta/op_def.ts";
import { encode, type FunctionDef, type NodeDef } from "../../meta/protos/mod.ts";
import { isControl } from "./tensor_names.ts";
import { UniqueNames } from "./unique_names.ts";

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

/** The functions that a node's attrs name. */
export function functionsOf({ attr }: NodeDef): string[] {
  return Object.values(attr).flatMap(({ func, list }) =>
    (func ? [func] : (list?.func ?? [])).map(({ name }) => name),
  );
}

/** The names that a node may call. Its op is among them, as that may be a function's name. */
export const calleesOf = (node: NodeDef): string[] => [node.op, ...functionsOf(node)];

/** The nodes on whose device this one must run. */
export function colocatedWith({ attr }: NodeDef): string[] {
  return attr._class?.list?.s.map((group) => new TextDecoder().decode(group).replace("loc:@", "")) ?? [];
}

/** Makes names that none of `nodes` has. */
export function uniqueNamesFor(nodes: readonly { name: string }[]): UniqueNames {
  return new UniqueNames(nodes.map(({ name }) => name));
}

/** Functions by name. */
export type Library = Map<string, FunctionDef>;

export function libraryOf(functions: readonly FunctionDef[] = []): Library {
  return new Map(functions.flatMap((fn) => (fn.signature ? [[fn.signature.name, fn]] : [])));
}

export function byName(nodes: readonly NodeDef[]): Map<string, NodeDef> {
  return new Map(nodes.map((node) => [node.name, node]));
}
