/** Reads SignatureDefs. */
import { TensorFlowError } from "../../../../ffi/error.ts";
import { dtypeOfCode } from "../../../../meta/dtypes.ts";
import { decode, type SignatureDef, type TensorInfo } from "../../../../meta/protos/mod.ts";
import { show } from "../../../../meta/show.ts";
import { producerOf } from "../../../graphdef/tensor_names.ts";
import type { CompositeSpec } from "../../../tensor/composite.ts";
import type { GraphOutline } from "../../graph_outline.ts";
import type { MessageView } from "../../message_view.ts";
import type { ModelSignature, NamedTensor } from "../../signature.ts";
import { specFromProto } from "../../type_spec.ts";

type Info = MessageView<TensorInfo>;

export const INIT_OP = "__saved_model_init_op";
/** TensorFlow keeps these ops' names among the signatures, for the loader. */
const RESERVED = [INIT_OP, "__saved_model_train_op"];

export function readSignatures(
  defs: ReadonlyMap<string, MessageView<SignatureDef>>,
  graph: GraphOutline,
): ModelSignature[] {
  const defaulted = new Set(
    graph.nodes.filter(({ op }) => op === "PlaceholderWithDefault").map(({ name }) => name),
  );
  return [...defs]
    .filter(([name]) => !RESERVED.includes(name))
    .map(([name, def]) => {
      const defaults = def.map("defaults");
      const inputs = [...def.map("inputs")].flatMap(readTensors).map((port) => {
        const fallback = defaults.get(port.name)?.bytes;
        return {
          ...port,
          fallback,
          optional: fallback !== undefined || defaulted.has(producerOf(port.tensor)),
        };
      });
      const results = [...def.map("outputs")];
      const outputs = results.filter(([, info]) => !isOperation(info)).flatMap(readTensors);
      const targets = results.filter(([, info]) => isOperation(info));
      return { name, inputs, outputs, targets: targets.map(([, info]) => info.string("name")) };
    });
}

/** TF1 lists an op with no outputs, such as a training step, as an output with no dtype. */
function isOperation(info: Info): boolean {
  return info.has("name") && info.int("dtype") === 0;
}

/** A sparse or composite tensor gives a port for each of its dense parts. */
function readTensors([name, info]: readonly [string, Info]): NamedTensor[] {
  if (!info.has("composite_tensor")) return readPlainTensors(name, info);
  const composite = info.message("composite_tensor");
  const parts = composite.messages("components").flatMap((part, i) => readPlainTensors(`${name}.${i}`, part));
  const spec = specFromProto(decode("TypeSpecProto", composite.last("type_spec")));
  return spec ? asPartsOf(name, spec, parts) : parts;
}

function asPartsOf(name: string, spec: CompositeSpec, parts: NamedTensor[]): NamedTensor[] {
  return parts.map((part, index) => ({ ...part, partOf: { name, spec, index } }));
}

function readPlainTensors(name: string, info: Info): NamedTensor[] {
  const code = info.int("dtype");
  const [dtype, shape] = [dtypeOfCode(code), info.shape("tensor_shape")];
  if (!dtype)
    throw new TensorFlowError(
      "UNIMPLEMENTED",
      `${show(name)} has dtype number ${code}, which is unknown here`,
    );
  if (!info.has("coo_sparse")) return [{ name, tensor: info.string("name"), dtype, shape }];
  const sparse = info.message("coo_sparse");
  const rank = shape?.length ?? -1;
  return asPartsOf(name, { kind: "sparse", dtype, shape }, [
    {
      name: `${name}.indices`,
      tensor: sparse.string("indices_tensor_name"),
      dtype: "int64",
      shape: [-1, rank],
    },
    { name: `${name}.values`, tensor: sparse.string("values_tensor_name"), dtype, shape: [-1] },
    {
      name: `${name}.dense_shape`,
      tensor: sparse.string("dense_shape_tensor_name"),
      dtype: "int64",
      shape: [rank],
    },
  ]);
}
