/** Writes definitions as protobufjs JSON descriptors, with only what the wire and text formats need. */
import protobuf from "protobufjs";
import type { Definition } from "./generate.ts";
import { shortName } from "./short_name.ts";

function describeField(field: protobuf.Field): object {
  return {
    id: field.id,
    type: field.resolvedType ? shortName(field.resolvedType) : field.type,
    rule: field.repeated ? "repeated" : undefined,
    keyType: field instanceof protobuf.MapField ? field.keyType : undefined,
  };
}

function describe(definition: Definition): object {
  const fullName = definition.fullName.slice(1);
  if (definition instanceof protobuf.Enum) return { fullName, values: definition.values };
  const oneofs = definition.oneofsArray.map(({ name, oneof }) => [name, { oneof }]);
  // The text format skips the names of retired fields, which old files still have.
  const reserved = definition.reserved?.filter((entry) => typeof entry === "string");
  return {
    fullName,
    fields: Object.fromEntries(definition.fieldsArray.map((field) => [field.name, describeField(field)])),
    oneofs: oneofs.length ? Object.fromEntries(oneofs) : undefined,
    reserved: reserved?.length ? reserved : undefined,
  };
}

export function descriptorsSource(definitions: readonly Definition[]): string {
  const lines = definitions.map((each) => `"${shortName(each)}":${JSON.stringify(describe(each))}`);
  return `
/** protobufjs descriptors by short name. They are JSON text so that nothing is parsed before it is needed. */
export const DESCRIPTORS: string = \`{\n${lines.join(",\n")}\n}\`;
`;
}
