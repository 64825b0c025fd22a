/** What loops and branches share: a part of a graph becomes a function. */
import type { DType } from "../../../../meta/dtypes.ts";
import { DTYPES } from "../../../../meta/dtypes.ts";
import type { AttrValue, NodeDef } from "../../../../meta/protos/mod.ts";
import { findOpDef } from "../../../../meta/registry.ts";
import { attrValue, makeNode, typeAttr } from "../../../graphdef/edit.ts";
import { attrsOf } from "../../../graphdef/nodes.ts";
import { outputIndex } from "../../../graphdef/tensor_names.ts";
import { typesOfArg } from "../../../ops/settle.ts";

/** Thrown for control flow that `tf.while_loop` and `tf.cond` did not build. */
export class Irregular extends Error {}

export interface Region {
  /** For each parameter, its dtype and the tensors within the region that stand for it. */
  readonly params: readonly { readonly dtype: DType; readonly tensors: readonly string[] }[];
  readonly results: readonly string[];
  readonly types: readonly DType[];
  /** Control inputs that must have run by its end. */
  readonly waits?: readonly string[];
  /** Nodes that the search for its body ends at. */
  isOutside(node: NodeDef): boolean;
}

/** The nodes of one graph or function, as they were saved. */
export interface Scope {
  readonly nodes: ReadonlyMap<string, NodeDef>;
  /** Throws `Irregular` if there is none. */
  producer(input: string | undefined): NodeDef;
  dtypeOf(tensor: string): DType;
  claim(name: string): string;
  /** Adds a function to the library, and gives an attr that names it. */
  extract(name: string, region: Region): AttrValue;
}

export function outputDtype(node: NodeDef, tensor: string): DType {
  const def = findOpDef(node.op);
  if (!def) throw new Irregular();
  const defaults = Object.fromEntries(def.attrs.map(({ name, default: usual }) => [name, usual!]));
  const attrs = { ...defaults, ...attrsOf(node, def) };
  const dtype = def.outputs.flatMap((arg) => typesOfArg(def, arg, attrs))[outputIndex(tensor)];
  if (dtype) return dtype;
  throw new Irregular();
}

export const typesAttr = (dtypes: readonly DType[]): AttrValue =>
  attrValue({ list: { type: dtypes.map((dtype) => DTYPES[dtype].code) } });

/** Takes the place of a node that gave one result of a loop or a branch. */
export const relay = (name: string, tensor: string, dtype: DType): NodeDef =>
  makeNode(name, { op: "Identity", input: [tensor], attr: { T: typeAttr(dtype) } });
