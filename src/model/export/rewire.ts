import type { FunctionDef } from "../../../meta/protos/mod.ts";
import { parseTensorName } from "../../graphdef/tensor_names.ts";

/** Points all that read "node:arg:index" in a function at the place in `output` that `placeOf` gives, if any. */
export function rewire(
  fn: FunctionDef,
  placeOf: (node: string, arg: string, index: number) => number | undefined,
): void {
  const moved = (source: string): string => {
    const { node, arg, index } = parseTensorName(source);
    const place = arg === undefined ? undefined : placeOf(node, arg, index);
    return place === undefined ? source : `${node}:output:${place}`;
  };
  for (const node of fn.node_def) node.input = node.input.map(moved);
  for (const [name, source] of Object.entries(fn.ret)) fn.ret[name] = moved(source);
}
