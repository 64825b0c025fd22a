/** Writes the TypeScript type of each decoded message. */
import protobuf from "protobufjs";
import type { Definition } from "./generate.ts";
import { shortName } from "./short_name.ts";

const NOT_NUMBERS: Record<string, string> = { bool: "boolean", string: "string", bytes: "Uint8Array" };

function identifier(type: protobuf.Type): string {
  return shortName(type).replaceAll(".", "_");
}

function property(field: protobuf.Field): string {
  const message = field.resolvedType instanceof protobuf.Type ? identifier(field.resolvedType) : undefined;
  const type = message ?? NOT_NUMBERS[field.type] ?? (/^[a-z]+64$/.test(field.type) ? "bigint" : "number");
  const note = field.resolvedType && !message ? `/** ${shortName(field.resolvedType)} */ ` : "";
  if (field.map) return `${note}${field.name}: Record<string, ${type}>;`;
  if (field.repeated) return `${note}${field.name}: ${type}[];`;
  return `${note}${field.name}${message || field.partOf ? "?" : ""}: ${type};`;
}

function declare(name: string, members: string[]): string {
  return `\nexport interface ${name} {\n${members.map((member) => `  ${member}\n`).join("")}}\n`;
}

export function typesSource(definitions: readonly Definition[]): string {
  const messages = definitions.filter((each) => each instanceof protobuf.Type);
  const enums = definitions.filter((each) => each instanceof protobuf.Enum);
  const union = (type: protobuf.Enum) => Object.keys(type.values).map((name) => `"${name}"`);
  return [
    declare("Decoded", [
      "/** Fields that these definitions lack, each as it was encoded. Absent where there are none. */",
      "$unknowns?: Uint8Array[];",
    ]),
    declare(
      "Messages",
      messages.map((type) => `"${shortName(type)}": ${identifier(type)};`),
    ),
    declare(
      "Enums",
      enums.map((type) => `"${shortName(type)}": ${union(type).join(" | ")};`),
    ),
    ...messages.map((type) => declare(`${identifier(type)} extends Decoded`, type.fieldsArray.map(property))),
  ].join("");
}
