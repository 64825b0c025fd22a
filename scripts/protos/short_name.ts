import type { Definition } from "./generate.ts";

/** A definition's name without its package: "GraphDef", "AttrValue.ListValue", "Any". */
export function shortName({ fullName }: Definition): string {
  const name = fullName.replace(/^\.(tensorflow(\.core)?|google\.protobuf)\./, "");
  if (name === fullName) throw new Error(`Cannot name ${fullName}: its package is unknown`);
  return name;
}
