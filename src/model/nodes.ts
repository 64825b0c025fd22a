export { argumentsOf, attrsOf, byName, controlInputs, dataInputs } from "../graphdef/nodes.ts";
export { inOrder } from "../graphdef/order.ts";
export { isControl, outputIndex, producerOf } from "../graphdef/tensor_names.ts";
