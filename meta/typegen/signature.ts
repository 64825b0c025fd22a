/** One op's method signature, in terms of the types in `src/ops/types.ts`. */
import { type ArgDef, type AttrDef, attrKey, inferredAttrs, isList, type OpDef } from "../op_def.ts";
import { attrDoc } from "./doc.ts";
import { type DTypeSets, literals } from "./dtype_sets.ts";
import { Identifiers, key } from "./names.ts";

/** The hand-written types that signatures refer to. */
export const HELPER_TYPES: readonly string[] = [
  "Arg",
  "Bytes",
  "Common",
  "DType",
  "Func",
  "Int",
  "List",
  "ListOf",
  "NodeName",
  "Outputs",
  "Resolve",
  "ResolveEach",
  "ResourceArg",
  "Shape",
  "Tensor",
];

const ATTR_TYPES: Readonly<Record<string, string>> = {
  string: "Bytes",
  int: "Int",
  float: "number",
  bool: "boolean",
  shape: "Shape",
  tensor: "Tensor",
  func: "Func",
};

const grouped = (type: string): string => (type.includes("|") ? `(${type})` : type);
const arrayOf = (type: string): string => `readonly ${grouped(type)}[]`;

/** The lines of the signature. */
export function signature(def: OpDef, sets: DTypeSets): string[] {
  return new OpDeclaration(def, sets).lines();
}

class OpDeclaration {
  readonly #def: OpDef;
  readonly #sets: DTypeSets;
  readonly #typeNames = new Identifiers(HELPER_TYPES);
  readonly #typeParameters: string[] = [];
  /** For each type attr, the type parameters of the inputs that share it, as tuple elements. */
  readonly #sharers = new Map<string, string[]>();
  /** For each attr that shapes an output, the type of its value. */
  readonly #values = new Map<string, string>();

  constructor(def: OpDef, sets: DTypeSets) {
    this.#def = def;
    this.#sets = sets;
  }

  lines(): string[] {
    const { name, inputs, attrs } = this.#def;
    const names = new Identifiers();
    const parameters = inputs.map((arg) => `${names.value(arg.name)}: ${this.#input(arg)}`);
    const inferred = inferredAttrs(this.#def);
    // A compiled function says what the op that runs it gives.
    const takesFunction = attrs.some(({ type }) => type.includes("func"));
    const isImplied = ({ name }: AttrDef) =>
      takesFunction && /^(Tout|output_types|output_shapes)$/.test(name);
    const isOptional = (attr: AttrDef) =>
      attr.default !== undefined || inferred.has(attr.name) || isImplied(attr);
    const fields = attrs.flatMap((attr) => [
      ...attrDoc(attr),
      `${key(attrKey(attr))}${isOptional(attr) ? "?" : ""}: ${this.#attr(attr, inferred.has(attr.name))};`,
    ]);
    parameters.push(`attrs${attrs.every(isOptional) ? "?" : ""}: NodeName`);
    const generics = this.#typeParameters.length > 0 ? `<${this.#typeParameters.join(", ")}>` : "";
    const head = `${key(name)}${generics}(${parameters.join(", ")}`;
    const tail = `): ${this.#result()};`;
    if (fields.length === 0) return [head + tail];
    return [`${head} & {`, ...fields.map((field) => `  ${field}`), `}${tail}`];
  }

  #input(arg: ArgDef): string {
    const attr = arg.typeAttr ?? arg.typeListAttr;
    const plain = (type: string) => (isList(arg) ? arrayOf(type) : type);
    if (attr === undefined) {
      return plain(
        arg.dtype === "resource" ? "ResourceArg" : `Arg<${this.#sets.typeOf(arg.dtype && [arg.dtype])}>`,
      );
    }
    const allowed = this.#sets.typeOf(this.#def.attrs.find(({ name }) => name === attr)?.allowed);
    const mustAgree =
      arg.typeAttr && (isList(arg) || this.#def.inputs.some((it) => it !== arg && it.typeAttr === attr));
    if (!mustAgree && !this.#shapesOutput(attr)) return plain(`Arg<${allowed}>`);

    const parameter = this.#typeNames.type(arg.name);
    const earlier = this.#sharers.get(attr) ?? [];
    const sharers = [...earlier, isList(arg) ? `...${parameter}` : parameter];
    this.#sharers.set(attr, sharers);
    const peers = arg.typeListAttr ? [] : isList(arg) ? sharers : earlier;
    const like = peers.length > 0 ? `, Common<[${peers.join(", ")}]>` : "";
    this.#typeParameters.push(`const ${parameter} extends ${plain(`Arg<${allowed}${like}>`)}`);
    return parameter;
  }

  #attr(attr: AttrDef, isInferred: boolean): string {
    const type = this.#attrType(attr);
    const sharers = this.#sharers.get(attr.name);
    const args = `[${sharers?.join(", ")}]`;
    const agreeing = sharers && attr.type === "type" ? `${grouped(type)} & Common<${args}>` : type;
    if (!this.#shapesOutput(attr.name) || (isInferred && !sharers)) return agreeing;
    if (sharers && attr.type !== "type") {
      this.#values.set(attr.name, `ResolveEach<[${sharers[0]}], ${this.#sets.typeOf(attr.allowed)}>`);
      return type;
    }

    const parameter = this.#typeNames.type(attr.name);
    const preset = attr.default === undefined ? undefined : JSON.stringify(attr.default);
    const fallback = sharers ? "never" : (preset ?? type);
    this.#typeParameters.push(`const ${parameter} extends ${agreeing} = ${fallback}`);
    // Without NoInfer, the type that the caller expects back would stand in for an attr left out.
    const value = sharers
      ? `Resolve<${args}, ${type}, ${parameter}${preset ? `, ${preset}` : ""}>`
      : attr.type === "type" && preset
        ? `NoInfer<${parameter}>`
        : parameter;
    this.#values.set(attr.name, value);
    return parameter;
  }

  #attrType({ type, allowed }: AttrDef): string {
    const kind = type.replace(/^list\((.*)\)$/, "$1");
    const scalar =
      kind === "type" ? this.#sets.typeOf(allowed) : allowed?.length ? literals(allowed) : ATTR_TYPES[kind];
    return kind === type ? (scalar ?? "unknown") : arrayOf(scalar ?? "unknown");
  }

  #shapesOutput(attr: string): boolean {
    return this.#def.outputs.some((arg) => [arg.typeAttr, arg.typeListAttr, arg.numberAttr].includes(attr));
  }

  #result(): string {
    const { outputs } = this.#def;
    if (outputs.length <= 1) return outputs[0] ? this.#output(outputs[0]) : "undefined";
    const labels = new Identifiers();
    const tuple = outputs.map((arg) => `${labels.value(arg.name)}: ${this.#output(arg)}`);
    const named = outputs.map((arg) => `${key(arg.name)}: ${this.#output(arg)}`);
    return `Outputs<[${tuple.join(", ")}], { ${named.join("; ")} }>`;
  }

  #output(arg: ArgDef): string {
    if (arg.typeListAttr) return `ListOf<${this.#values.get(arg.typeListAttr)}>`;
    const dtype = arg.typeAttr ? this.#values.get(arg.typeAttr) : this.#sets.typeOf(arg.dtype && [arg.dtype]);
    if (!arg.numberAttr) return `Tensor<${dtype}>`;
    return `List<${dtype}, ${this.#values.get(arg.numberAttr) ?? "number"}>`;
  }
}
