export { type ConnectOptions, connectToCluster } from "./connect.ts";
export { Server, type ServerOptions } from "./server.ts";
export type { Cluster, ClusterOptions } from "./spec.ts";
