/** Reading NodeDefs: their attrs, their inputs, and the order in which they run. */
import { TensorFlowError } from "../../ffi/error.ts";
import { decodeAttr } from "../../meta/attr_value.ts";
import { type Attrs, attrKey, isList, type OpDef } from "../../meta/op_def.ts";
import { encode, type NodeDef } from "../../meta/protos/mod.ts";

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

/** The node that an input names, as "node", "^node", "node:1" or "node:output:1". */
export function producerOf(input: string): string {
  return input.replace(/^\^|:.*/gs, "");
}

/** 1 for "node:1", and 0 for "node". */
export const outputIndex = (tensor: string): number => Number(tensor.split(":")[1] ?? 0);

/** Whether an input, as "^node", only waits for its node. */
export const isControl = (input: string): boolean => input.startsWith("^");

export const controlInputs = (node: NodeDef): string[] => node.input.filter(isControl);

export const dataInputs = (node: NodeDef): string[] => node.input.filter((input) => !isControl(input));

/** The nodes that `roots` need, each after its inputs. The search ends at an input that `isGiven`. */
export function inOrder(
  nodes: ReadonlyMap<string, NodeDef>,
  roots: readonly string[],
  isGiven: (input: string) => boolean,
): NodeDef[] {
  const order: NodeDef[] = [];
  const seen = new Set<string>();
  const stack: (string | NodeDef)[] = roots.toReversed();
  for (let item = stack.pop(); item !== undefined; item = stack.pop()) {
    if (typeof item !== "string") order.push(item);
    else if (!isGiven(item) && !seen.has(producerOf(item))) {
      const node = nodes.get(producerOf(item));
      if (!node)
        throw new TensorFlowError(
          "DATA_LOSS",
          `Cannot trace the model: it has no node ${JSON.stringify(item)}`,
        );
      seen.add(node.name);
      stack.push(node);
      for (const input of node.input.toReversed()) stack.push(input);
    }
  }
  return order;
}

export function byName(nodes: readonly NodeDef[]): Map<string, NodeDef> {
  return new Map(nodes.map((node) => [node.name, node]));
}
