/** The names of a graph model's inputs and outputs. */
import { isJsonObject, type Json, type JsonObject } from "../../../base/json.ts";
import { canonical, producerOf } from "../../../graphdef/tensor_names.ts";

export interface Port {
  readonly name: string;
  readonly tensor: string;
  /** Pairs an input of the graph with the output of the initializer that it takes. */
  readonly resourceId?: Json;
}

const member = (json: Json | undefined, key: string) => (isJsonObject(json) ? json[key] : undefined);

function portsOf(signature: Json | undefined, side: "inputs" | "outputs"): Port[] {
  const ports = member(signature, side);
  return Object.entries(isJsonObject(ports) ? ports : {}).map(([key, info]) => {
    const tensor = member(info, "name");
    return {
      name: canonical(key),
      tensor: typeof tensor === "string" ? tensor : key,
      resourceId: member(info, "resourceId"),
    };
  });
}

/** What the signature lists, which may be nothing. Converters before 2.8 keep it in the metadata. */
export function listedPorts(json: JsonObject, side: "inputs" | "outputs"): Port[] {
  const ports = portsOf(json.signature, side);
  return ports.length > 0 ? ports : portsOf(member(json.userDefinedMetadata, "signature"), side);
}

/** The output of the initializer that each resource placeholder takes. */
export function capturesOf(json: JsonObject): Map<string, string> {
  const outputs = portsOf(json.initializerSignature, "outputs");
  const captures = listedPorts(json, "inputs").flatMap(({ tensor, resourceId }) => {
    const output = resourceId != null && outputs.find((port) => port.resourceId === resourceId);
    return output ? [[producerOf(tensor), output.tensor] as const] : [];
  });
  return new Map(captures);
}
