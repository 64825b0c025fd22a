/** JSDoc for an op, made of facts from its OpDef and none of its prose. */
import { type ArgDef, type AttrDef, attrKey, type OpDef } from "../op_def.ts";

const REFERENCE = "https://www.tensorflow.org/api_docs/python/tf/raw_ops";

/** A comment that nothing in `lines` can end, break or add a tag to. Only `tags` start with "@". */
function comment(lines: readonly string[], tags: readonly string[] = []): string[] {
  const inert = (text: string) =>
    text
      .replaceAll("*/", "*\\/")
      .replace(/[@\p{Cc}\u2028\u2029]/gu, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const all = [...lines.map(inert), ...tags.map((tag) => `@${inert(tag)}`)];
  if (all.length <= 1) return all.map((line) => `/** ${line} */`);
  return ["/**", ...all.map((line) => ` * ${line}`), " */"];
}

function describeArg(arg: ArgDef): string {
  const dtype = arg.dtype ?? arg.typeAttr ?? arg.typeListAttr;
  return `${arg.name}: ${arg.numberAttr ? `${arg.numberAttr} × ` : ""}${arg.isRef ? "ref " : ""}${dtype}`;
}

function describeValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(describeValue).join(", ")}]`;
  if (typeof value === "string") return JSON.stringify(value);
  // A float attr is a float32, whose digits past the seventh are noise.
  if (typeof value === "number" && !Number.isInteger(value)) return String(Number(value.toPrecision(7)));
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Uint8Array) return `${value.length} bytes`;
  return "name" in value ? JSON.stringify(value.name) : "a tensor";
}

/** An op's comment: its inputs and outputs, where it can run, and a link if it is one of TensorFlow's. */
export function opDoc(def: OpDef, { link }: { link: boolean }): string[] {
  const args = (list: readonly ArgDef[]) => `(${list.map(describeArg).join(", ")})`;
  const facts = [`\`${args(def.inputs)} → ${args(def.outputs)}\``];
  if (def.isStateful) facts.push("Stateful.");
  if (def.isCommutative) facts.push("Commutative.");
  if ([...def.inputs, ...def.outputs].some((arg) => arg.isRef)) facts.push("Needs a graph.");
  const tags = link ? [`see ${REFERENCE}/${def.name}`] : [];
  if (def.deprecation) {
    const successor = /\b[Uu]se ([A-Z]\w+)/.exec(def.deprecation.explanation)?.[1];
    const advice = successor ? ` See ${successor}.` : "";
    tags.push(`deprecated Removed in GraphDef version ${def.deprecation.version}.${advice}`);
  }
  return comment([facts.join(" ")], tags);
}

/** An attr's comment: its default and minimum, if it has either. */
export function attrDoc(attr: AttrDef): string[] {
  const facts = [];
  if (attr.default !== undefined) facts.push(`Default: ${describeValue(attr.default)}.`);
  if (attr.type === "int" && attr.minimum !== undefined) facts.push(`At least ${attr.minimum}.`);
  else if (attr.minimum) facts.push(`Length at least ${attr.minimum}.`);
  if (attrKey(attr) !== attr.name) facts.push(`The op's own \`${attr.name}\` attr.`);
  return comment(facts.length > 0 ? [facts.join(" ")] : []);
}
