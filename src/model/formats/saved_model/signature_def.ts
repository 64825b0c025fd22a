/** Reads SignatureDefs. */
import { TensorFlowError } from "../../../../ffi/error.ts";
import { dtypeOfCode } from "../../../../meta/dtypes.ts";
import { show } from "../../../../meta/show.ts";
import type { Fields } from "../../fields.ts";
import { type GraphOutline, nodeName } from "../../graph_outline.ts";
import type { Port, Wiring } from "../../signature.ts";

const SIGNATURE = { inputs: 1, outputs: 2, defaults: 4 };
const TENSOR_INFO = { name: 1, dtype: 2, shape: 3, sparse: 4, composite: 5 };
const SPARSE = { values: 1, indices: 2, denseShape: 3 };
const COMPOSITE = { components: 2 };

/** TensorFlow keeps these ops' names among the signatures, for the loader. */
const RESERVED = ["__saved_model_init_op", "__saved_model_train_op"];

export function readSignatures(defs: ReadonlyMap<string, Fields>, graph: GraphOutline): Wiring[] {
  const defaulted = new Set(
    graph.nodes.filter(({ op }) => op === "PlaceholderWithDefault").map(({ name }) => name),
  );
  return [...defs]
    .filter(([name]) => !RESERVED.includes(name))
    .map(([name, def]) => {
      const defaults = def.map(SIGNATURE.defaults);
      const inputs = [...def.map(SIGNATURE.inputs)].flatMap(readPorts).map((port) => {
        const fallback = defaults.get(port.name)?.bytes;
        return {
          ...port,
          fallback,
          optional: fallback !== undefined || defaulted.has(nodeName(port.tensor)),
        };
      });
      const results = [...def.map(SIGNATURE.outputs)];
      const outputs = results.filter(([, info]) => !isOperation(info)).flatMap(readPorts);
      const targets = results.filter(([, info]) => isOperation(info));
      return { name, inputs, outputs, targets: targets.map(([, info]) => info.string(TENSOR_INFO.name)) };
    });
}

/** TF1 lists an op with no outputs, such as a training step, as an output with no dtype. */
function isOperation(info: Fields): boolean {
  return info.has(TENSOR_INFO.name) && info.int(TENSOR_INFO.dtype) === 0;
}

/** A sparse or composite tensor gives a port for each of its dense parts. */
function readPorts([name, info]: readonly [string, Fields]): Port[] {
  if (!info.has(TENSOR_INFO.composite)) return readPlainPorts(name, info);
  const parts = info.message(TENSOR_INFO.composite).messages(COMPOSITE.components);
  return parts.flatMap((part, i) => readPlainPorts(`${name}.${i}`, part));
}

function readPlainPorts(name: string, info: Fields): Port[] {
  const code = info.int(TENSOR_INFO.dtype);
  const [dtype, shape] = [dtypeOfCode(code), info.shape(TENSOR_INFO.shape)];
  if (!dtype)
    throw new TensorFlowError(
      "UNIMPLEMENTED",
      `${show(name)} has dtype number ${code}, which is unknown here`,
    );
  if (!info.has(TENSOR_INFO.sparse)) return [{ name, tensor: info.string(TENSOR_INFO.name), dtype, shape }];
  const sparse = info.message(TENSOR_INFO.sparse);
  const rank = shape?.length ?? -1;
  return [
    { name: `${name}.indices`, tensor: sparse.string(SPARSE.indices), dtype: "int64", shape: [-1, rank] },
    { name: `${name}.values`, tensor: sparse.string(SPARSE.values), dtype, shape: [-1] },
    { name: `${name}.dense_shape`, tensor: sparse.string(SPARSE.denseShape), dtype: "int64", shape: [rank] },
  ];
}
