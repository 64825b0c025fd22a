export {
  type ConstantOptions,
  constant,
  type FillOptions,
  ones,
  placeholder,
  range,
  zeros,
} from "./constants.ts";
export { Graph } from "./graph.ts";
export { GraphFunction } from "./graph_function.ts";
export { Operation } from "./operation.ts";
export { dropout, type RandomOptions, randomNormal, randomUniform } from "./random.ts";
export { colocateWith, controlDependencies, type NodeLike, nameScope } from "./scopes.ts";
