/** An op's definition, laid out for reading. */
import { shortestFloat32 } from "../../meta/attr_value.ts";
import { type ArgDef, type AttrDef, attrKey, inferredAttrs, isList, type OpDef } from "../../meta/op_def.ts";
import { stringifyJson } from "../base/json.ts";
import { table } from "../base/table.ts";

/** Such as `TopKV2(input, k) -> values, indices`. */
export function signatureOf({ name, inputs, outputs }: OpDef): string {
  const names = (args: readonly ArgDef[]) =>
    args.map((arg) => (isList(arg) ? `${arg.name}[]` : arg.name)).join(", ");
  return `${name}(${names(inputs)})${outputs.length > 0 ? ` -> ${names(outputs)}` : ""}`;
}

/** The signature, inputs, outputs and attrs, as paragraphs. */
export function describeOp(def: OpDef): string[] {
  const inferred = inferredAttrs(def);
  const notes = [
    signatureOf(def),
    def.summary,
    def.isStateful && "Stateful.",
    [...def.inputs, ...def.outputs].some((arg) => arg.isRef) && "Uses refs, so it runs only in a graph.",
    def.deprecation && `Deprecated: ${def.deprecation.explanation}`,
  ];
  return [
    notes.filter(Boolean).join("\n"),
    section("Inputs", def.inputs.map(argRow)),
    section("Outputs", def.outputs.map(argRow)),
    section(
      "Attrs",
      def.attrs.map((attr) => attrRow(attr, inferred.has(attr.name))),
    ),
  ];
}

/** A titled table. */
export function section(title: string, rows: readonly (readonly string[])[]): string {
  return rows.length === 0 ? `${title}: none` : `${title}:\n${table(rows, { indent: 2 })}`;
}

function argRow(arg: ArgDef): string[] {
  const element = `${arg.isRef ? "ref " : ""}${arg.dtype ?? arg.typeAttr ?? arg.typeListAttr}`;
  if (arg.numberAttr) return [arg.name, `list of ${arg.numberAttr} x ${element}`];
  return [arg.name, arg.typeListAttr ? `list of ${element}` : element];
}

function attrRow(attr: AttrDef, isInferred: boolean): string[] {
  const fallback = attr.type === "float" ? shortestFloat32(Number(attr.default)) : attr.default;
  const facts = [
    isInferred ? "inferred" : attr.default === undefined ? "required" : `default ${stringifyJson(fallback)}`,
    attr.minimum !== undefined && `${attr.type === "int" ? "" : "length "}at least ${attr.minimum}`,
    attr.allowed && `one of ${attr.allowed.map((value) => value || '""').join(", ")}`,
  ];
  return [attrKey(attr), attr.type, facts.filter(Boolean).join("; ")];
}
