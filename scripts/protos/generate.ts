/** Chooses the messages that the package needs, and gives the source of the generated files. */
import protobuf from "protobufjs";
import { descriptorsSource } from "./descriptors_source.ts";
import { loadProtos, tensorFlowVersion } from "./python_protos.ts";
import { typesSource } from "./types_source.ts";

/** These are kept, with whatever they refer to. */
const ROOTS = `
  ApiDefs AssetFileDef BundleEntryProto BundleHeaderProto CheckpointState ConfigProto Event Example GraphDef
  KernelList OpList RunMetadata RunOptions SavedModel SequenceExample ServerDef SummaryDescription
  TrackableObjectGraph VariableDef core.CppShapeInferenceResult data.Options`;

export type Definition = protobuf.Type | protobuf.Enum;

function reachable(root: protobuf.Root): Definition[] {
  const names = ROOTS.trim().split(/\s+/);
  const found = new Set<Definition>(names.map((name) => root.lookupType(`.tensorflow.${name}`)));
  for (const definition of found) {
    if (definition.parent instanceof protobuf.Type) found.add(definition.parent);
    if (!(definition instanceof protobuf.Type)) continue;
    for (const { resolvedType } of definition.fieldsArray) if (resolvedType) found.add(resolvedType);
  }
  return [...found].sort((a, b) => (a.fullName < b.fullName ? -1 : 1));
}

/** The contents of each generated file of meta/protos, by its name. */
export function generate(python: string): Record<string, string> {
  const definitions = reachable(loadProtos(python));
  const header = `// Generated from TensorFlow ${tensorFlowVersion(python)} by scripts/generate_protos.ts. Do not edit.\n`;
  return {
    "descriptors.ts": header + descriptorsSource(definitions),
    "types.ts": header + typesSource(definitions),
  };
}
