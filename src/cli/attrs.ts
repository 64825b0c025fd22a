/** Reads `--attr name=value` by the kind that the op declares. The library then validates the values. */
import { isDType } from "../../meta/dtypes.ts";
import { type AttrDef, type AttrKind, attrKey, type OpDef } from "../../meta/op_def.ts";
import { Tensor, tensor } from "../../mod.ts";
import { type Json, parseJson, toNumber } from "../base/json.ts";
import { UsageError } from "./command.ts";
import { parseInput } from "./inputs.ts";

const EXPECTED: Record<AttrKind, string> = {
  string: "text",
  int: "an integer",
  float: "a number",
  bool: "true or false",
  type: "a dtype, such as float32",
  shape: "a shape, such as [2,3] or [null,3]",
  tensor: "a tensor",
  func: "a function's name",
};

/** The attrs object for a call of `def`. */
export function parseAttrs(def: OpDef, pairs: readonly string[]): Record<string, unknown> {
  const texts = new Map(pairs.map(splitPair));
  const entries = [...texts].map(([key, text]) => {
    const attr = def.attrs.find((attr) => attrKey(attr) === key || attr.name === key);
    // An unknown name goes through, for the library to refuse with a suggestion.
    if (!attr) return [key, text];
    return [
      attrKey(attr),
      attr.type === "tensor" ? parseTensor(text, key, texts.get("dtype")) : parse(attr, text),
    ];
  });
  return Object.fromEntries(entries);
}

function splitPair(pair: string): [string, string] {
  const at = pair.indexOf("=");
  if (at < 1) throw new UsageError(`--attr takes name=value, not "${pair}".`);
  return [pair.slice(0, at), pair.slice(at + 1)];
}

function parse(attr: AttrDef, text: string): unknown {
  const isList = attr.type.startsWith("list(");
  const kind = (isList ? attr.type.slice("list(".length, -1) : attr.type) as AttrKind;
  const values = (isList ? splitList(text) : [text]).map((item) => parseScalar(kind, item));
  if (values.includes(undefined)) {
    const expected = isList ? `a list, each item ${EXPECTED[kind]}` : EXPECTED[kind];
    throw new UsageError(`Attr ${attr.name} takes ${expected}, not "${text}".`);
  }
  return isList ? values : values[0];
}

function parseScalar(kind: AttrKind, text: string): unknown {
  switch (kind) {
    case "int":
      return toNumber(text);
    case "float":
      return toNumber(text) === undefined ? undefined : Number(toNumber(text));
    case "bool":
      return /^(true|1)$/i.test(text) ? true : /^(false|0)$/i.test(text) ? false : undefined;
    case "shape": {
      if (text === "null") return null;
      const sizes = splitList(text).map((size) => (/^(null|None|\?)$/.test(size) ? null : toNumber(size)));
      return sizes.includes(undefined) ? undefined : sizes;
    }
    default: {
      const quoted = text.startsWith('"') ? tryJson(text) : undefined;
      return quoted ?? text;
    }
  }
}

/** The texts of a list's items. Brackets are optional, and so are quotes round a word. */
function splitList(text: string): string[] {
  const inner = /^(\[.*\]|\(.*\))$/s.test(text.trim()) ? text.trim().slice(1, -1) : text;
  if (inner.trim() === "") return [];
  const items = inner.matchAll(/(?:^|,)((?:"(?:[^"\\]|\\.)*"|\[[^[\]]*\]|[^,])*)/gs);
  return Array.from(items, (match) => match[1]!.trim());
}

function tryJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** Plain values take the op's `dtype` attr, as `Const` needs. */
function parseTensor(text: string, name: string, dtypeText: string | undefined): Tensor {
  const dtype = isDType(dtypeText) ? dtypeText : undefined;
  const input = parseInput(text, { name, dtype });
  return input instanceof Tensor ? input : tensor(input, { dtype });
}
