/** The nodes of a graph that are functions, and not layers. */
import { show } from "../../../../../meta/show.ts";
import { refuse } from "../../../../library/define.ts";
import type { Tensor } from "../../../../tensor/tensor.ts";
import type { Dialect, LayerSpec } from "../config/spec.ts";
import { entryOf, leaves, type Nest } from "../config/values.ts";
import type { Adapter } from "../layers/adapter.ts";
import { bind } from "../layers/arguments.ts";
import { kerasNetworkOps } from "./keras_network_ops.ts";
import { kerasOps } from "./keras_ops.ts";
import { runNodeDef } from "./node_def.ts";
import type { Operation } from "./operation.ts";
import { tfOperation } from "./tf_ops.ts";

let table: Record<string, Operation> | undefined;

/** Whether it is a function of Keras 3. An .h5 file names no modules, and "Add" is both. Only a layer can be frozen. */
export function isOperation({ module, config }: LayerSpec, dialect: Dialect): boolean {
  if (dialect !== "keras3" || module === null) return false;
  return module ? /^keras\.(src\.)?(ops|activations)\b/.test(module) : !("trainable" in config);
}

/** Nothing if it is a layer, or a function that is not known. */
export function operationFor(spec: LayerSpec, dialect: Dialect): Adapter | undefined {
  const { className, config } = spec;
  if (className === "TensorFlowOpLayer")
    return { run: ({ args }) => ({ output: runNodeDef(config, leaves(args[0] as Nest<Tensor>)) }) };
  if (/^(TF|Slicing)OpLambda$/.test(className)) return tfOpLambda(String(config.function));
  if (!isOperation(spec, dialect)) return undefined;
  table ??= { ...kerasOps(), ...kerasNetworkOps() };
  const operation = entryOf(table, className);
  if (!operation) return undefined;
  return {
    run({ args, kwargs }) {
      const bound = bind({ args, kwargs: { ...config, ...kwargs } }, operation.parameters);
      return { output: operation.compute(bound) as Nest<Tensor> };
    },
  };
}

function tfOpLambda(symbol: string): Adapter | undefined {
  if (!tfOperation(symbol, [])) return undefined;
  return {
    run(call) {
      const operation = tfOperation(symbol, Object.keys(call.kwargs)) ?? refuse(`${show(symbol)} is unknown`);
      const output = operation.compute(bind(call, operation.parameters)) as Nest<Tensor>;
      return { output, masks: [call.maskOf(call.args[0])] };
    },
  };
}
