/** Reads the message definitions that Python's TensorFlow package ships. */
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import protobuf from "protobufjs";

const FILES = {
  "tensorflow/core/example": "example",
  "tensorflow/core/framework": "api_def cpp_shape_inference dataset_options kernel_def variable",
  "tensorflow/core/protobuf": "config queue_runner saved_model tensor_bundle tensorflow_server",
  "tensorflow/core/util": "event",
};

// Neither snippet imports TensorFlow, which takes seconds.
const PACKAGE_FOLDER = `
import importlib.util
print(importlib.util.find_spec("tensorflow").submodule_search_locations[0])`;

const CHECKPOINT_STATE_FIELDS = `
import json, runpy, sys
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field, FileDescriptorProto as File
[message] = File.FromString(runpy.run_path(sys.argv[1])["DESCRIPTOR"].serialized_pb).message_type
print(json.dumps({
  f.name: {"id": f.number, "type": Field.Type.Name(f.type)[5:].lower(),
           **({"rule": "repeated"} if f.label == Field.LABEL_REPEATED else {})}
  for f in message.field}))`;

function run(python: string, source: string, ...args: string[]): string {
  return execFileSync(python, ["-c", source, ...args], { encoding: "utf8" }).trim();
}

/** The version of the TensorFlow that this Python has. */
export function tensorFlowVersion(python: string): string {
  const path = join(run(python, PACKAGE_FOLDER), "include/tensorflow/core/public/version.h");
  const header = readFileSync(path, "utf8");
  const part = (name: string) => header.match(new RegExp(`#define TF_${name}_VERSION (\\d+)`))?.[1];
  return ["MAJOR", "MINOR", "PATCH"].map(part).join(".");
}

/** Every definition in `FILES` and their imports, resolved. */
export function loadProtos(python: string): protobuf.Root {
  const folder = run(python, PACKAGE_FOLDER);
  const root = new protobuf.Root();
  root.resolvePath = (_, file) => {
    const path = join(folder, "include", file);
    return existsSync(path) ? path : file; // protobufjs has Google's own files built in.
  };
  const files = Object.entries(FILES).flatMap(([dir, names]) =>
    names.split(" ").map((name) => `${dir}/${name}.proto`),
  );
  root.loadSync(files, { keepCase: true });

  // The package has no .proto file for this one, only the Python module compiled from it.
  const module = join(folder, "python/training/checkpoint_state_pb2.py");
  const fields = JSON.parse(run(python, CHECKPOINT_STATE_FIELDS, module));
  root.define("tensorflow").add(protobuf.Type.fromJSON("CheckpointState", { fields }));
  root.resolveAll();
  return root;
}
