/** TensorFlow Serving's answers about a model: its status, and its metadata. */
import { TensorFlowError } from "../../ffi/error.ts";
import { DTYPES } from "../../meta/dtypes.ts";
import { enumName } from "../../meta/protos/mod.ts";
import type { NamedTensor } from "../model/signature.ts";
import { methodOf } from "./examples.ts";
import type { Servable } from "./servable.ts";

/** The status of the version that is served, or with an `error` of one that did not load. */
export function versionStatus(version: bigint, error?: unknown): object {
  const status =
    error === undefined
      ? { error_code: "OK", error_message: "" }
      : {
          error_code: error instanceof TensorFlowError ? error.code : "UNKNOWN",
          error_message: (error as Error).message,
        };
  return { version: `${version}`, state: error === undefined ? "AVAILABLE" : "END", status };
}

function tensorInfos(ports: readonly NamedTensor[]): object {
  const info = ({ tensor, dtype, shape }: NamedTensor) => ({
    dtype: enumName("DataType", DTYPES[dtype].code),
    tensor_shape: {
      dim: shape?.map((size) => ({ size: `${size}`, name: "" })) ?? [],
      unknown_rank: shape === null,
    },
    name: tensor,
  });
  return Object.fromEntries(ports.map((port) => [port.name, info(port)]));
}

export function metadata(name: string, { version, signatures }: Servable): object {
  const defs = signatures.map((signature) => [
    signature.name,
    {
      inputs: tensorInfos(signature.inputs),
      outputs: tensorInfos(signature.outputs),
      method_name: `tensorflow/serving/${methodOf(signature)}`,
    },
  ]);
  return {
    model_spec: { name, signature_name: "", version: `${version}` },
    metadata: { signature_def: { signature_def: Object.fromEntries(defs) } },
  };
}
