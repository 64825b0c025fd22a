/**
 * The numbers of the protobuf fields that graphs and functions touch. They use the wire format directly, so
 * that a first result need not wait for protobufjs, and a large graph is not decoded whole.
 */
export const ConfigProto = {
  allow_soft_placement: 7,
  graph_options: 10,
  operation_timeout_in_ms: 11,
} as const;
export const FunctionDef = { signature: 1 } as const;
export const GraphDef = { node: 1, versions: 4 } as const;
export const GraphOptions = { rewrite_options: 10 } as const;
export const HandleData = { is_set: 1, shape_and_type: 2 } as const;
export const HandleShapeAndType = { shape: 1, dtype: 2 } as const;
export const MapEntry = { key: 1, value: 2 } as const;
export const NodeDef = { name: 1, op: 2, input: 3, attr: 5 } as const;
export const RewriterConfig = { meta_optimizer_iterations: 12 } as const;
export const RunMetadata = { partition_graphs: 3 } as const;
export const RunOptions = { timeout_in_ms: 2, inter_op_thread_pool: 3, output_partition_graphs: 5 } as const;
export const VersionDef = { producer: 1 } as const;
