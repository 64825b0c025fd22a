export { Graph } from "./graph.ts";
export { GraphFunction } from "./graph_function.ts";
export { Operation } from "./operation.ts";
export { colocateWith, controlDependencies, type NodeLike, nameScope } from "./scopes.ts";
