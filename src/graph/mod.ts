export type { AttrPlaceholders } from "./attr_placeholders.ts";
export {
  type ConstantOptions,
  constant,
  type FillOptions,
  ones,
  placeholder,
  range,
  zeros,
} from "./constants.ts";
export type { Consumer } from "./edges.ts";
export type { GraphGradientOptions } from "./gradients.ts";
export { Graph } from "./graph.ts";
export type { GraphSource, GraphVersions } from "./graph_def.ts";
export { GraphFunction } from "./graph_function.ts";
export type { ImportOptions, ImportResult } from "./import_graph.ts";
export { Operation } from "./operation.ts";
export { dropout, type RandomOptions, randomNormal, randomUniform } from "./random.ts";
export { colocateWith, controlDependencies, type NodeLike, nameScope } from "./scopes.ts";
export type { ToFunctionOptions } from "./to_function.ts";
