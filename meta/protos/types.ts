// Generated from TensorFlow 2.19.1 by scripts/generate_protos.ts. Do not edit.

export interface Decoded {
  /** Fields that these definitions lack, each as it was encoded. Absent where there are none. */
  $unknowns?: Uint8Array[];
}

export interface Messages {
  "Any": Any;
  "BoolValue": BoolValue;
  "AllocationDescription": AllocationDescription;
  "AllocationRecord": AllocationRecord;
  "AllocatorMemoryUsed": AllocatorMemoryUsed;
  "ApiDef": ApiDef;
  "ApiDef.Arg": ApiDef_Arg;
  "ApiDef.Attr": ApiDef_Attr;
  "ApiDef.Endpoint": ApiDef_Endpoint;
  "ApiDefs": ApiDefs;
  "AssetFileDef": AssetFileDef;
  "AttrValue": AttrValue;
  "AttrValue.ListValue": AttrValue_ListValue;
  "AutoParallelOptions": AutoParallelOptions;
  "BoundedTensorSpecProto": BoundedTensorSpecProto;
  "BundleEntryProto": BundleEntryProto;
  "BundleHeaderProto": BundleHeaderProto;
  "BytesList": BytesList;
  "CapturedTensor": CapturedTensor;
  "CheckpointState": CheckpointState;
  "ClusterDef": ClusterDef;
  "ClusterDeviceFilters": ClusterDeviceFilters;
  "CollectionDef": CollectionDef;
  "CollectionDef.AnyList": CollectionDef_AnyList;
  "CollectionDef.BytesList": CollectionDef_BytesList;
  "CollectionDef.FloatList": CollectionDef_FloatList;
  "CollectionDef.Int64List": CollectionDef_Int64List;
  "CollectionDef.NodeList": CollectionDef_NodeList;
  "ConfigProto": ConfigProto;
  "ConfigProto.Experimental": ConfigProto_Experimental;
  "CoordinatedJob": CoordinatedJob;
  "CoordinationServiceConfig": CoordinationServiceConfig;
  "CostGraphDef": CostGraphDef;
  "CostGraphDef.AggregatedCost": CostGraphDef_AggregatedCost;
  "CostGraphDef.Node": CostGraphDef_Node;
  "CostGraphDef.Node.InputInfo": CostGraphDef_Node_InputInfo;
  "CostGraphDef.Node.OutputInfo": CostGraphDef_Node_OutputInfo;
  "DebugOptions": DebugOptions;
  "DebugTensorWatch": DebugTensorWatch;
  "DeviceStepStats": DeviceStepStats;
  "DictValue": DictValue;
  "Event": Event;
  "Example": Example;
  "Feature": Feature;
  "FeatureList": FeatureList;
  "FeatureLists": FeatureLists;
  "Features": Features;
  "FloatList": FloatList;
  "FullTypeDef": FullTypeDef;
  "FunctionDef": FunctionDef;
  "FunctionDef.ArgAttrs": FunctionDef_ArgAttrs;
  "FunctionDefLibrary": FunctionDefLibrary;
  "FunctionSpec": FunctionSpec;
  "GPUOptions": GPUOptions;
  "GPUOptions.Experimental": GPUOptions_Experimental;
  "GPUOptions.Experimental.StreamMergeOptions": GPUOptions_Experimental_StreamMergeOptions;
  "GPUOptions.Experimental.VirtualDevices": GPUOptions_Experimental_VirtualDevices;
  "GradientDef": GradientDef;
  "GraphDebugInfo": GraphDebugInfo;
  "GraphDebugInfo.FileLineCol": GraphDebugInfo_FileLineCol;
  "GraphDebugInfo.StackTrace": GraphDebugInfo_StackTrace;
  "GraphDef": GraphDef;
  "GraphOptions": GraphOptions;
  "HistogramProto": HistogramProto;
  "Int64List": Int64List;
  "JobDef": JobDef;
  "JobDeviceFilters": JobDeviceFilters;
  "KernelDef": KernelDef;
  "KernelDef.AttrConstraint": KernelDef_AttrConstraint;
  "KernelList": KernelList;
  "ListValue": ListValue;
  "LogMessage": LogMessage;
  "MemoryStats": MemoryStats;
  "MetaGraphDef": MetaGraphDef;
  "MetaGraphDef.MetaInfoDef": MetaGraphDef_MetaInfoDef;
  "NameAttrList": NameAttrList;
  "NamedTupleValue": NamedTupleValue;
  "NodeDef": NodeDef;
  "NodeDef.ExperimentalDebugInfo": NodeDef_ExperimentalDebugInfo;
  "NodeExecStats": NodeExecStats;
  "NodeOutput": NodeOutput;
  "NoneValue": NoneValue;
  "OpDef": OpDef;
  "OpDef.ArgDef": OpDef_ArgDef;
  "OpDef.AttrDef": OpDef_AttrDef;
  "OpDeprecation": OpDeprecation;
  "OpList": OpList;
  "OptimizerOptions": OptimizerOptions;
  "PairValue": PairValue;
  "RPCOptions": RPCOptions;
  "RegisteredGradient": RegisteredGradient;
  "RegisteredSaver": RegisteredSaver;
  "ResourceHandleProto": ResourceHandleProto;
  "ResourceHandleProto.DtypeAndShape": ResourceHandleProto_DtypeAndShape;
  "RewriterConfig": RewriterConfig;
  "RewriterConfig.CustomGraphOptimizer": RewriterConfig_CustomGraphOptimizer;
  "RunMetadata": RunMetadata;
  "RunMetadata.FunctionGraphs": RunMetadata_FunctionGraphs;
  "RunOptions": RunOptions;
  "RunOptions.Experimental": RunOptions_Experimental;
  "RunOptions.Experimental.RunHandlerPoolOptions": RunOptions_Experimental_RunHandlerPoolOptions;
  "SaveSliceInfoDef": SaveSliceInfoDef;
  "SaveableObject": SaveableObject;
  "SavedAsset": SavedAsset;
  "SavedBareConcreteFunction": SavedBareConcreteFunction;
  "SavedConcreteFunction": SavedConcreteFunction;
  "SavedConstant": SavedConstant;
  "SavedFunction": SavedFunction;
  "SavedModel": SavedModel;
  "SavedObject": SavedObject;
  "SavedObjectGraph": SavedObjectGraph;
  "SavedResource": SavedResource;
  "SavedUserObject": SavedUserObject;
  "SavedVariable": SavedVariable;
  "SaverDef": SaverDef;
  "ScopedAllocatorOptions": ScopedAllocatorOptions;
  "SequenceExample": SequenceExample;
  "ServerDef": ServerDef;
  "SessionLog": SessionLog;
  "SessionMetadata": SessionMetadata;
  "SignatureDef": SignatureDef;
  "SourceMetadata": SourceMetadata;
  "StepStats": StepStats;
  "StructuredValue": StructuredValue;
  "Summary": Summary;
  "Summary.Audio": Summary_Audio;
  "Summary.Image": Summary_Image;
  "Summary.Value": Summary_Value;
  "SummaryDescription": SummaryDescription;
  "SummaryMetadata": SummaryMetadata;
  "SummaryMetadata.PluginData": SummaryMetadata_PluginData;
  "TaggedRunMetadata": TaggedRunMetadata;
  "TaskDeviceFilters": TaskDeviceFilters;
  "TensorDescription": TensorDescription;
  "TensorInfo": TensorInfo;
  "TensorInfo.CompositeTensor": TensorInfo_CompositeTensor;
  "TensorInfo.CooSparse": TensorInfo_CooSparse;
  "TensorProto": TensorProto;
  "TensorShapeProto": TensorShapeProto;
  "TensorShapeProto.Dim": TensorShapeProto_Dim;
  "TensorSliceProto": TensorSliceProto;
  "TensorSliceProto.Extent": TensorSliceProto_Extent;
  "TensorSpecProto": TensorSpecProto;
  "ThreadPoolOptionProto": ThreadPoolOptionProto;
  "TrackableObjectGraph": TrackableObjectGraph;
  "TrackableObjectGraph.TrackableObject": TrackableObjectGraph_TrackableObject;
  "TrackableObjectGraph.TrackableObject.ObjectReference": TrackableObjectGraph_TrackableObject_ObjectReference;
  "TrackableObjectGraph.TrackableObject.SerializedTensor": TrackableObjectGraph_TrackableObject_SerializedTensor;
  "TrackableObjectGraph.TrackableObject.SlotVariableReference": TrackableObjectGraph_TrackableObject_SlotVariableReference;
  "TupleValue": TupleValue;
  "TypeSpecProto": TypeSpecProto;
  "VariableDef": VariableDef;
  "VariantTensorDataProto": VariantTensorDataProto;
  "VerifierConfig": VerifierConfig;
  "VersionDef": VersionDef;
  "CppShapeInferenceResult": CppShapeInferenceResult;
  "CppShapeInferenceResult.HandleData": CppShapeInferenceResult_HandleData;
  "CppShapeInferenceResult.HandleShapeAndType": CppShapeInferenceResult_HandleShapeAndType;
  "data.AutotuneOptions": data_AutotuneOptions;
  "data.DistributeOptions": data_DistributeOptions;
  "data.OptimizationOptions": data_OptimizationOptions;
  "data.Options": data_Options;
  "data.ServiceOptions": data_ServiceOptions;
  "data.ThreadingOptions": data_ThreadingOptions;
}

export interface Enums {
  "ApiDef.Visibility": "DEFAULT_VISIBILITY" | "VISIBLE" | "SKIP" | "HIDDEN";
  "BundleHeaderProto.Endianness": "LITTLE" | "BIG";
  "ConfigProto.Experimental.MlirBridgeRollout": "MLIR_BRIDGE_ROLLOUT_UNSPECIFIED" | "MLIR_BRIDGE_ROLLOUT_ENABLED" | "MLIR_BRIDGE_ROLLOUT_DISABLED";
  "DataClass": "DATA_CLASS_UNKNOWN" | "DATA_CLASS_SCALAR" | "DATA_CLASS_TENSOR" | "DATA_CLASS_BLOB_SEQUENCE";
  "DataType": "DT_INVALID" | "DT_FLOAT" | "DT_DOUBLE" | "DT_INT32" | "DT_UINT8" | "DT_INT16" | "DT_INT8" | "DT_STRING" | "DT_COMPLEX64" | "DT_INT64" | "DT_BOOL" | "DT_QINT8" | "DT_QUINT8" | "DT_QINT32" | "DT_BFLOAT16" | "DT_QINT16" | "DT_QUINT16" | "DT_UINT16" | "DT_COMPLEX128" | "DT_HALF" | "DT_RESOURCE" | "DT_VARIANT" | "DT_UINT32" | "DT_UINT64" | "DT_FLOAT8_E5M2" | "DT_FLOAT8_E4M3FN" | "DT_FLOAT8_E4M3FNUZ" | "DT_FLOAT8_E4M3B11FNUZ" | "DT_FLOAT8_E5M2FNUZ" | "DT_INT4" | "DT_UINT4" | "DT_FLOAT_REF" | "DT_DOUBLE_REF" | "DT_INT32_REF" | "DT_UINT8_REF" | "DT_INT16_REF" | "DT_INT8_REF" | "DT_STRING_REF" | "DT_COMPLEX64_REF" | "DT_INT64_REF" | "DT_BOOL_REF" | "DT_QINT8_REF" | "DT_QUINT8_REF" | "DT_QINT32_REF" | "DT_BFLOAT16_REF" | "DT_QINT16_REF" | "DT_QUINT16_REF" | "DT_UINT16_REF" | "DT_COMPLEX128_REF" | "DT_HALF_REF" | "DT_RESOURCE_REF" | "DT_VARIANT_REF" | "DT_UINT32_REF" | "DT_UINT64_REF" | "DT_FLOAT8_E5M2_REF" | "DT_FLOAT8_E4M3FN_REF" | "DT_FLOAT8_E4M3FNUZ_REF" | "DT_FLOAT8_E4M3B11FNUZ_REF" | "DT_FLOAT8_E5M2FNUZ_REF" | "DT_INT4_REF" | "DT_UINT4_REF";
  "FullTypeId": "TFT_UNSET" | "TFT_VAR" | "TFT_ANY" | "TFT_PRODUCT" | "TFT_NAMED" | "TFT_FOR_EACH" | "TFT_CALLABLE" | "TFT_TENSOR" | "TFT_ARRAY" | "TFT_OPTIONAL" | "TFT_LITERAL" | "TFT_ENCODED" | "TFT_SHAPE_TENSOR" | "TFT_BOOL" | "TFT_UINT8" | "TFT_UINT16" | "TFT_UINT32" | "TFT_UINT64" | "TFT_INT8" | "TFT_INT16" | "TFT_INT32" | "TFT_INT64" | "TFT_HALF" | "TFT_FLOAT" | "TFT_DOUBLE" | "TFT_BFLOAT16" | "TFT_COMPLEX64" | "TFT_COMPLEX128" | "TFT_STRING" | "TFT_DATASET" | "TFT_RAGGED" | "TFT_ITERATOR" | "TFT_MUTEX_LOCK" | "TFT_LEGACY_VARIANT";
  "FunctionSpec.JitCompile": "DEFAULT" | "ON" | "OFF";
  "LogMessage.Level": "UNKNOWN" | "DEBUGGING" | "INFO" | "WARN" | "ERROR" | "FATAL";
  "OptimizerOptions.GlobalJitLevel": "DEFAULT" | "OFF" | "ON_1" | "ON_2";
  "OptimizerOptions.Level": "L1" | "L0";
  "RewriterConfig.CpuLayout": "NO_CONVERSION_ON_CPU" | "NCHW_TO_NHWC" | "NHWC_TO_NCHW";
  "RewriterConfig.MemOptType": "DEFAULT_MEM_OPT" | "NO_MEM_OPT" | "MANUAL" | "SWAPPING_HEURISTICS" | "RECOMPUTATION_HEURISTICS" | "SCHEDULING_HEURISTICS" | "HEURISTICS";
  "RewriterConfig.NumIterationsType": "DEFAULT_NUM_ITERS" | "ONE" | "TWO";
  "RewriterConfig.Toggle": "DEFAULT" | "ON" | "OFF" | "AGGRESSIVE" | "EXPERIMENTAL_MLIR" | "EXPERIMENTAL_BOTH";
  "RunOptions.TraceLevel": "NO_TRACE" | "SOFTWARE_TRACE" | "HARDWARE_TRACE" | "FULL_TRACE";
  "SaverDef.CheckpointFormatVersion": "LEGACY" | "V1" | "V2";
  "SessionLog.SessionStatus": "STATUS_UNSPECIFIED" | "START" | "STOP" | "CHECKPOINT";
  "TypeSpecProto.TypeSpecClass": "UNKNOWN" | "SPARSE_TENSOR_SPEC" | "INDEXED_SLICES_SPEC" | "RAGGED_TENSOR_SPEC" | "TENSOR_ARRAY_SPEC" | "DATA_DATASET_SPEC" | "DATA_ITERATOR_SPEC" | "OPTIONAL_SPEC" | "PER_REPLICA_SPEC" | "VARIABLE_SPEC" | "ROW_PARTITION_SPEC" | "REGISTERED_TYPE_SPEC" | "EXTENSION_TYPE_SPEC";
  "VariableAggregation": "VARIABLE_AGGREGATION_NONE" | "VARIABLE_AGGREGATION_SUM" | "VARIABLE_AGGREGATION_MEAN" | "VARIABLE_AGGREGATION_ONLY_FIRST_REPLICA";
  "VariableSynchronization": "VARIABLE_SYNCHRONIZATION_AUTO" | "VARIABLE_SYNCHRONIZATION_NONE" | "VARIABLE_SYNCHRONIZATION_ON_WRITE" | "VARIABLE_SYNCHRONIZATION_ON_READ";
  "VerifierConfig.Toggle": "DEFAULT" | "ON" | "OFF";
  "data.AutoShardPolicy": "AUTO" | "FILE" | "DATA" | "HINT" | "OFF";
  "data.ExternalStatePolicy": "POLICY_WARN" | "POLICY_IGNORE" | "POLICY_FAIL";
  "data.model.AutotuneAlgorithm": "DEFAULT" | "HILL_CLIMB" | "GRADIENT_DESCENT" | "MAX_PARALLELISM" | "STAGE_BASED";
}

export interface Any extends Decoded {
  type_url: string;
  value: Uint8Array;
}

export interface BoolValue extends Decoded {
  value: boolean;
}

export interface AllocationDescription extends Decoded {
  requested_bytes: bigint;
  allocated_bytes: bigint;
  allocator_name: string;
  allocation_id: bigint;
  has_single_reference: boolean;
  ptr: bigint;
}

export interface AllocationRecord extends Decoded {
  alloc_micros: bigint;
  alloc_bytes: bigint;
}

export interface AllocatorMemoryUsed extends Decoded {
  allocator_name: string;
  total_bytes: bigint;
  peak_bytes: bigint;
  live_bytes: bigint;
  allocation_records: AllocationRecord[];
  allocator_bytes_in_use: bigint;
}

export interface ApiDef extends Decoded {
  graph_op_name: string;
  deprecation_message: string;
  deprecation_version: number;
  /** ApiDef.Visibility */ visibility: number;
  endpoint: ApiDef_Endpoint[];
  in_arg: ApiDef_Arg[];
  out_arg: ApiDef_Arg[];
  arg_order: string[];
  attr: ApiDef_Attr[];
  summary: string;
  description: string;
  description_prefix: string;
  description_suffix: string;
}

export interface ApiDef_Arg extends Decoded {
  name: string;
  rename_to: string;
  description: string;
}

export interface ApiDef_Attr extends Decoded {
  name: string;
  rename_to: string;
  default_value?: AttrValue;
  description: string;
}

export interface ApiDef_Endpoint extends Decoded {
  name: string;
  deprecated: boolean;
  deprecation_version: number;
}

export interface ApiDefs extends Decoded {
  op: ApiDef[];
}

export interface AssetFileDef extends Decoded {
  tensor_info?: TensorInfo;
  filename: string;
}

export interface AttrValue extends Decoded {
  s?: Uint8Array;
  i?: bigint;
  f?: number;
  b?: boolean;
  /** DataType */ type?: number;
  shape?: TensorShapeProto;
  tensor?: TensorProto;
  list?: AttrValue_ListValue;
  func?: NameAttrList;
  placeholder?: string;
}

export interface AttrValue_ListValue extends Decoded {
  s: Uint8Array[];
  i: bigint[];
  f: number[];
  b: boolean[];
  /** DataType */ type: number[];
  shape: TensorShapeProto[];
  tensor: TensorProto[];
  func: NameAttrList[];
}

export interface AutoParallelOptions extends Decoded {
  enable: boolean;
  num_replicas: number;
}

export interface BoundedTensorSpecProto extends Decoded {
  name: string;
  shape?: TensorShapeProto;
  /** DataType */ dtype: number;
  minimum?: TensorProto;
  maximum?: TensorProto;
}

export interface BundleEntryProto extends Decoded {
  /** DataType */ dtype: number;
  shape?: TensorShapeProto;
  shard_id: number;
  offset: bigint;
  size: bigint;
  crc32c: number;
  slices: TensorSliceProto[];
}

export interface BundleHeaderProto extends Decoded {
  num_shards: number;
  /** BundleHeaderProto.Endianness */ endianness: number;
  version?: VersionDef;
}

export interface BytesList extends Decoded {
  value: Uint8Array[];
}

export interface CapturedTensor extends Decoded {
  name: string;
  concrete_function: string;
}

export interface CheckpointState extends Decoded {
  model_checkpoint_path: string;
  all_model_checkpoint_paths: string[];
  all_model_checkpoint_timestamps: number[];
  last_preserved_timestamp: number;
}

export interface ClusterDef extends Decoded {
  job: JobDef[];
}

export interface ClusterDeviceFilters extends Decoded {
  jobs: JobDeviceFilters[];
}

export interface CollectionDef extends Decoded {
  node_list?: CollectionDef_NodeList;
  bytes_list?: CollectionDef_BytesList;
  int64_list?: CollectionDef_Int64List;
  float_list?: CollectionDef_FloatList;
  any_list?: CollectionDef_AnyList;
}

export interface CollectionDef_AnyList extends Decoded {
  value: Any[];
}

export interface CollectionDef_BytesList extends Decoded {
  value: Uint8Array[];
}

export interface CollectionDef_FloatList extends Decoded {
  value: number[];
}

export interface CollectionDef_Int64List extends Decoded {
  value: bigint[];
}

export interface CollectionDef_NodeList extends Decoded {
  value: string[];
}

export interface ConfigProto extends Decoded {
  device_count: Record<string, number>;
  intra_op_parallelism_threads: number;
  inter_op_parallelism_threads: number;
  use_per_session_threads: boolean;
  session_inter_op_thread_pool: ThreadPoolOptionProto[];
  placement_period: number;
  device_filters: string[];
  gpu_options?: GPUOptions;
  pluggable_device_options?: GPUOptions;
  allow_soft_placement: boolean;
  log_device_placement: boolean;
  graph_options?: GraphOptions;
  operation_timeout_in_ms: bigint;
  rpc_options?: RPCOptions;
  cluster_def?: ClusterDef;
  isolate_session_state: boolean;
  share_cluster_devices_in_session: boolean;
  experimental?: ConfigProto_Experimental;
}

export interface ConfigProto_Experimental extends Decoded {
  collective_group_leader: string;
  executor_type: string;
  recv_buf_max_chunk: number;
  use_numa_affinity: boolean;
  collective_deterministic_sequential_execution: boolean;
  collective_nccl: boolean;
  share_session_state_in_clusterspec_propagation: boolean;
  disable_thread_spinning: boolean;
  share_cluster_devices_in_session: boolean;
  session_metadata?: SessionMetadata;
  optimize_for_static_graph: boolean;
  enable_mlir_bridge: boolean;
  /** ConfigProto.Experimental.MlirBridgeRollout */ mlir_bridge_rollout: number;
  enable_mlir_graph_optimization: boolean;
  disable_output_partition_graphs: boolean;
  xla_fusion_autotuner_thresh: bigint;
  use_tfrt: boolean;
  enable_multi_host: boolean;
  tfrt_use_ifrt: boolean;
  backend_server_port: number;
  target_tpu: boolean;
  target_gpu: boolean;
  stream_merge_threshold: number;
  disable_functional_ops_lowering: boolean;
  xla_prefer_single_graph_cluster: boolean;
  coordination_config?: CoordinationServiceConfig;
  disable_optimize_for_static_graph: boolean;
  disable_eager_executor_streaming_enqueue: boolean;
}

export interface CoordinatedJob extends Decoded {
  name: string;
  num_tasks: number;
}

export interface CoordinationServiceConfig extends Decoded {
  service_type: string;
  service_leader: string;
  enable_health_check: boolean;
  cluster_register_timeout_in_ms: bigint;
  cluster_register_with_barrier: boolean;
  heartbeat_timeout_in_ms: bigint;
  coordinated_job_list: CoordinatedJob[];
  shutdown_barrier_timeout_in_ms: bigint;
  agent_destruction_without_shutdown: boolean;
  recoverable_jobs: string[];
  allow_new_incarnation_to_reconnect: boolean;
  force_disable: boolean;
  poll_for_error_from_service_at_startup: boolean;
}

export interface CostGraphDef extends Decoded {
  node: CostGraphDef_Node[];
  cost: CostGraphDef_AggregatedCost[];
}

export interface CostGraphDef_AggregatedCost extends Decoded {
  cost: number;
  dimension: string;
}

export interface CostGraphDef_Node extends Decoded {
  name: string;
  device: string;
  id: number;
  input_info: CostGraphDef_Node_InputInfo[];
  output_info: CostGraphDef_Node_OutputInfo[];
  temporary_memory_size: bigint;
  persistent_memory_size: bigint;
  host_temp_memory_size: bigint;
  device_temp_memory_size: bigint;
  device_persistent_memory_size: bigint;
  compute_cost: bigint;
  compute_time: bigint;
  memory_time: bigint;
  is_final: boolean;
  control_input: number[];
  inaccurate: boolean;
}

export interface CostGraphDef_Node_InputInfo extends Decoded {
  preceding_node: number;
  preceding_port: number;
}

export interface CostGraphDef_Node_OutputInfo extends Decoded {
  size: bigint;
  alias_input_port: bigint;
  shape?: TensorShapeProto;
  /** DataType */ dtype: number;
}

export interface DebugOptions extends Decoded {
  debug_tensor_watch_opts: DebugTensorWatch[];
  global_step: bigint;
  reset_disk_byte_usage: boolean;
}

export interface DebugTensorWatch extends Decoded {
  node_name: string;
  output_slot: number;
  debug_ops: string[];
  debug_urls: string[];
  tolerate_debug_op_creation_failures: boolean;
}

export interface DeviceStepStats extends Decoded {
  device: string;
  node_stats: NodeExecStats[];
  thread_names: Record<string, string>;
}

export interface DictValue extends Decoded {
  fields: Record<string, StructuredValue>;
}

export interface Event extends Decoded {
  wall_time: number;
  step: bigint;
  file_version?: string;
  graph_def?: Uint8Array;
  summary?: Summary;
  log_message?: LogMessage;
  session_log?: SessionLog;
  tagged_run_metadata?: TaggedRunMetadata;
  meta_graph_def?: Uint8Array;
  source_metadata?: SourceMetadata;
}

export interface Example extends Decoded {
  features?: Features;
}

export interface Feature extends Decoded {
  bytes_list?: BytesList;
  float_list?: FloatList;
  int64_list?: Int64List;
}

export interface FeatureList extends Decoded {
  feature: Feature[];
}

export interface FeatureLists extends Decoded {
  feature_list: Record<string, FeatureList>;
}

export interface Features extends Decoded {
  feature: Record<string, Feature>;
}

export interface FloatList extends Decoded {
  value: number[];
}

export interface FullTypeDef extends Decoded {
  /** FullTypeId */ type_id: number;
  args: FullTypeDef[];
  s?: string;
  i?: bigint;
}

export interface FunctionDef extends Decoded {
  signature?: OpDef;
  attr: Record<string, AttrValue>;
  arg_attr: Record<string, FunctionDef_ArgAttrs>;
  resource_arg_unique_id: Record<string, number>;
  node_def: NodeDef[];
  ret: Record<string, string>;
  control_ret: Record<string, string>;
}

export interface FunctionDef_ArgAttrs extends Decoded {
  attr: Record<string, AttrValue>;
}

export interface FunctionDefLibrary extends Decoded {
  function: FunctionDef[];
  gradient: GradientDef[];
  registered_gradients: RegisteredGradient[];
}

export interface FunctionSpec extends Decoded {
  fullargspec?: StructuredValue;
  is_method: boolean;
  input_signature?: StructuredValue;
  /** FunctionSpec.JitCompile */ jit_compile: number;
}

export interface GPUOptions extends Decoded {
  per_process_gpu_memory_fraction: number;
  allow_growth: boolean;
  allocator_type: string;
  deferred_deletion_bytes: bigint;
  visible_device_list: string;
  polling_active_delay_usecs: number;
  polling_inactive_delay_msecs: number;
  force_gpu_compatible: boolean;
  experimental?: GPUOptions_Experimental;
}

export interface GPUOptions_Experimental extends Decoded {
  virtual_devices: GPUOptions_Experimental_VirtualDevices[];
  num_virtual_devices_per_gpu: number;
  use_unified_memory: boolean;
  num_dev_to_dev_copy_streams: number;
  collective_ring_order: string;
  timestamped_allocator: boolean;
  kernel_tracker_max_interval: number;
  kernel_tracker_max_bytes: number;
  kernel_tracker_max_pending: number;
  internal_fragmentation_fraction: number;
  use_cuda_malloc_async: boolean;
  disallow_retry_on_allocation_failure: boolean;
  gpu_host_mem_limit_in_mb: number;
  gpu_host_mem_disallow_growth: boolean;
  gpu_system_memory_size_in_mb: number;
  populate_pjrt_gpu_client_creation_info: boolean;
  node_id: number;
  stream_merge_options?: GPUOptions_Experimental_StreamMergeOptions;
}

export interface GPUOptions_Experimental_StreamMergeOptions extends Decoded {
  merge_host_to_device_stream: boolean;
  merge_device_to_host_stream: boolean;
  merge_device_to_device_stream: boolean;
}

export interface GPUOptions_Experimental_VirtualDevices extends Decoded {
  memory_limit_mb: number[];
  priority: number[];
  device_ordinal: number[];
}

export interface GradientDef extends Decoded {
  function_name: string;
  gradient_func: string;
}

export interface GraphDebugInfo extends Decoded {
  files: string[];
  frames_by_id: Record<string, GraphDebugInfo_FileLineCol>;
  traces_by_id: Record<string, GraphDebugInfo_StackTrace>;
  traces: Record<string, GraphDebugInfo_StackTrace>;
  name_to_trace_id: Record<string, bigint>;
}

export interface GraphDebugInfo_FileLineCol extends Decoded {
  file_index: number;
  line: number;
  col: number;
  func: string;
  code: string;
}

export interface GraphDebugInfo_StackTrace extends Decoded {
  file_line_cols: GraphDebugInfo_FileLineCol[];
  frame_id: bigint[];
}

export interface GraphDef extends Decoded {
  node: NodeDef[];
  versions?: VersionDef;
  version: number;
  library?: FunctionDefLibrary;
  debug_info?: GraphDebugInfo;
}

export interface GraphOptions extends Decoded {
  enable_recv_scheduling: boolean;
  optimizer_options?: OptimizerOptions;
  build_cost_model: bigint;
  build_cost_model_after: bigint;
  infer_shapes: boolean;
  place_pruned_graph: boolean;
  enable_bfloat16_sendrecv: boolean;
  timeline_step: number;
  rewrite_options?: RewriterConfig;
}

export interface HistogramProto extends Decoded {
  min: number;
  max: number;
  num: number;
  sum: number;
  sum_squares: number;
  bucket_limit: number[];
  bucket: number[];
}

export interface Int64List extends Decoded {
  value: bigint[];
}

export interface JobDef extends Decoded {
  name: string;
  tasks: Record<string, string>;
}

export interface JobDeviceFilters extends Decoded {
  name: string;
  tasks: Record<string, TaskDeviceFilters>;
}

export interface KernelDef extends Decoded {
  op: string;
  device_type: string;
  constraint: KernelDef_AttrConstraint[];
  host_memory_arg: string[];
  label: string;
  priority: number;
}

export interface KernelDef_AttrConstraint extends Decoded {
  name: string;
  allowed_values?: AttrValue;
}

export interface KernelList extends Decoded {
  kernel: KernelDef[];
}

export interface ListValue extends Decoded {
  values: StructuredValue[];
}

export interface LogMessage extends Decoded {
  /** LogMessage.Level */ level: number;
  message: string;
}

export interface MemoryStats extends Decoded {
  temp_memory_size: bigint;
  persistent_memory_size: bigint;
  persistent_tensor_alloc_ids: bigint[];
  device_temp_memory_size: bigint;
  device_persistent_memory_size: bigint;
  device_persistent_tensor_alloc_ids: bigint[];
}

export interface MetaGraphDef extends Decoded {
  meta_info_def?: MetaGraphDef_MetaInfoDef;
  graph_def?: GraphDef;
  saver_def?: SaverDef;
  collection_def: Record<string, CollectionDef>;
  signature_def: Record<string, SignatureDef>;
  asset_file_def: AssetFileDef[];
  object_graph_def?: SavedObjectGraph;
}

export interface MetaGraphDef_MetaInfoDef extends Decoded {
  meta_graph_version: string;
  stripped_op_list?: OpList;
  any_info?: Any;
  tags: string[];
  tensorflow_version: string;
  tensorflow_git_version: string;
  stripped_default_attrs: boolean;
  function_aliases: Record<string, string>;
}

export interface NameAttrList extends Decoded {
  name: string;
  attr: Record<string, AttrValue>;
}

export interface NamedTupleValue extends Decoded {
  name: string;
  values: PairValue[];
}

export interface NodeDef extends Decoded {
  name: string;
  op: string;
  input: string[];
  device: string;
  attr: Record<string, AttrValue>;
  experimental_debug_info?: NodeDef_ExperimentalDebugInfo;
  experimental_type?: FullTypeDef;
}

export interface NodeDef_ExperimentalDebugInfo extends Decoded {
  original_node_names: string[];
  original_func_names: string[];
}

export interface NodeExecStats extends Decoded {
  node_name: string;
  all_start_micros: bigint;
  op_start_rel_micros: bigint;
  op_end_rel_micros: bigint;
  all_end_rel_micros: bigint;
  memory: AllocatorMemoryUsed[];
  output: NodeOutput[];
  timeline_label: string;
  scheduled_micros: bigint;
  thread_id: number;
  referenced_tensor: AllocationDescription[];
  memory_stats?: MemoryStats;
  all_start_nanos: bigint;
  op_start_rel_nanos: bigint;
  op_end_rel_nanos: bigint;
  all_end_rel_nanos: bigint;
  scheduled_nanos: bigint;
}

export interface NodeOutput extends Decoded {
  slot: number;
  tensor_description?: TensorDescription;
}

export interface NoneValue extends Decoded {
}

export interface OpDef extends Decoded {
  name: string;
  input_arg: OpDef_ArgDef[];
  output_arg: OpDef_ArgDef[];
  control_output: string[];
  attr: OpDef_AttrDef[];
  deprecation?: OpDeprecation;
  summary: string;
  description: string;
  is_commutative: boolean;
  is_aggregate: boolean;
  is_stateful: boolean;
  allows_uninitialized_input: boolean;
  is_distributed_communication: boolean;
}

export interface OpDef_ArgDef extends Decoded {
  name: string;
  description: string;
  /** DataType */ type: number;
  type_attr: string;
  number_attr: string;
  type_list_attr: string;
  handle_data: ResourceHandleProto_DtypeAndShape[];
  is_ref: boolean;
  experimental_full_type?: FullTypeDef;
}

export interface OpDef_AttrDef extends Decoded {
  name: string;
  type: string;
  default_value?: AttrValue;
  description: string;
  has_minimum: boolean;
  minimum: bigint;
  allowed_values?: AttrValue;
}

export interface OpDeprecation extends Decoded {
  version: number;
  explanation: string;
}

export interface OpList extends Decoded {
  op: OpDef[];
}

export interface OptimizerOptions extends Decoded {
  do_common_subexpression_elimination: boolean;
  do_constant_folding: boolean;
  max_folded_constant_in_bytes: bigint;
  do_function_inlining: boolean;
  /** OptimizerOptions.Level */ opt_level: number;
  /** OptimizerOptions.GlobalJitLevel */ global_jit_level: number;
  cpu_global_jit: boolean;
}

export interface PairValue extends Decoded {
  key: string;
  value?: StructuredValue;
}

export interface RPCOptions extends Decoded {
  use_rpc_for_inprocess_master: boolean;
  compression_algorithm: string;
  compression_level: number;
  cache_rpc_response: boolean;
  disable_session_connection_sharing: boolean;
  num_channels_per_target: number;
}

export interface RegisteredGradient extends Decoded {
  gradient_func: string;
  registered_op_type: string;
}

export interface RegisteredSaver extends Decoded {
  name: string;
  object_name: string;
}

export interface ResourceHandleProto extends Decoded {
  device: string;
  container: string;
  name: string;
  hash_code: bigint;
  maybe_type_name: string;
  dtypes_and_shapes: ResourceHandleProto_DtypeAndShape[];
}

export interface ResourceHandleProto_DtypeAndShape extends Decoded {
  /** DataType */ dtype: number;
  shape?: TensorShapeProto;
}

export interface RewriterConfig extends Decoded {
  /** RewriterConfig.CpuLayout */ cpu_layout_conversion: number;
  /** RewriterConfig.Toggle */ layout_optimizer: number;
  /** RewriterConfig.Toggle */ constant_folding: number;
  /** RewriterConfig.Toggle */ shape_optimization: number;
  /** RewriterConfig.Toggle */ remapping: number;
  /** RewriterConfig.Toggle */ common_subgraph_elimination: number;
  /** RewriterConfig.Toggle */ arithmetic_optimization: number;
  /** RewriterConfig.Toggle */ dependency_optimization: number;
  /** RewriterConfig.Toggle */ loop_optimization: number;
  /** RewriterConfig.Toggle */ function_optimization: number;
  /** RewriterConfig.Toggle */ debug_stripper: number;
  disable_model_pruning: boolean;
  /** RewriterConfig.Toggle */ scoped_allocator_optimization: number;
  /** RewriterConfig.Toggle */ pin_to_host_optimization: number;
  /** RewriterConfig.Toggle */ implementation_selector: number;
  /** RewriterConfig.Toggle */ auto_mixed_precision: number;
  /** RewriterConfig.Toggle */ auto_mixed_precision_mkl: number;
  /** RewriterConfig.Toggle */ auto_mixed_precision_onednn_bfloat16: number;
  /** RewriterConfig.Toggle */ auto_mixed_precision_cpu: number;
  disable_meta_optimizer: boolean;
  disable_tfg_optimizer: boolean;
  /** RewriterConfig.Toggle */ use_plugin_optimizers: number;
  /** RewriterConfig.Toggle */ experimental_conditional_code_motion: number;
  /** RewriterConfig.NumIterationsType */ meta_optimizer_iterations: number;
  min_graph_nodes: number;
  experimental_disable_compressed_tensor_optimization: boolean;
  experimental_disable_folding_quantization_emulation: boolean;
  /** RewriterConfig.MemOptType */ memory_optimization: number;
  memory_optimizer_target_node_name_scope: string;
  meta_optimizer_timeout_ms: bigint;
  auto_parallel?: AutoParallelOptions;
  fail_on_optimizer_errors: boolean;
  scoped_allocator_opts?: ScopedAllocatorOptions;
  optimizers: string[];
  custom_optimizers: RewriterConfig_CustomGraphOptimizer[];
  inter_optimizer_verifier_config?: VerifierConfig;
  post_optimization_verifier_config?: VerifierConfig;
}

export interface RewriterConfig_CustomGraphOptimizer extends Decoded {
  name: string;
  parameter_map: Record<string, AttrValue>;
}

export interface RunMetadata extends Decoded {
  step_stats?: StepStats;
  cost_graph?: CostGraphDef;
  partition_graphs: GraphDef[];
  function_graphs: RunMetadata_FunctionGraphs[];
  session_metadata?: SessionMetadata;
}

export interface RunMetadata_FunctionGraphs extends Decoded {
  partition_graphs: GraphDef[];
  pre_optimization_graph?: GraphDef;
  post_optimization_graph?: GraphDef;
}

export interface RunOptions extends Decoded {
  /** RunOptions.TraceLevel */ trace_level: number;
  timeout_in_ms: bigint;
  inter_op_thread_pool: number;
  output_partition_graphs: boolean;
  debug_options?: DebugOptions;
  report_tensor_allocations_upon_oom: boolean;
  experimental?: RunOptions_Experimental;
}

export interface RunOptions_Experimental extends Decoded {
  collective_graph_key: bigint;
  use_run_handler_pool: boolean;
  run_handler_pool_options?: RunOptions_Experimental_RunHandlerPoolOptions;
}

export interface RunOptions_Experimental_RunHandlerPoolOptions extends Decoded {
  priority: bigint;
}

export interface SaveSliceInfoDef extends Decoded {
  full_name: string;
  full_shape: bigint[];
  var_offset: bigint[];
  var_shape: bigint[];
}

export interface SaveableObject extends Decoded {
  save_function: number;
  restore_function: number;
}

export interface SavedAsset extends Decoded {
  asset_file_def_index: number;
}

export interface SavedBareConcreteFunction extends Decoded {
  concrete_function_name: string;
  argument_keywords: string[];
  allowed_positional_arguments: bigint;
  function_spec?: FunctionSpec;
}

export interface SavedConcreteFunction extends Decoded {
  bound_inputs: number[];
  canonicalized_input_signature?: StructuredValue;
  output_signature?: StructuredValue;
}

export interface SavedConstant extends Decoded {
  operation: string;
}

export interface SavedFunction extends Decoded {
  concrete_functions: string[];
  function_spec?: FunctionSpec;
}

export interface SavedModel extends Decoded {
  saved_model_schema_version: bigint;
  meta_graphs: MetaGraphDef[];
}

export interface SavedObject extends Decoded {
  children: TrackableObjectGraph_TrackableObject_ObjectReference[];
  dependencies: TrackableObjectGraph_TrackableObject_ObjectReference[];
  slot_variables: TrackableObjectGraph_TrackableObject_SlotVariableReference[];
  user_object?: SavedUserObject;
  asset?: SavedAsset;
  function?: SavedFunction;
  variable?: SavedVariable;
  bare_concrete_function?: SavedBareConcreteFunction;
  constant?: SavedConstant;
  resource?: SavedResource;
  captured_tensor?: CapturedTensor;
  saveable_objects: Record<string, SaveableObject>;
  registered_name: string;
  serialized_user_proto?: Any;
  registered_saver: string;
}

export interface SavedObjectGraph extends Decoded {
  nodes: SavedObject[];
  concrete_functions: Record<string, SavedConcreteFunction>;
}

export interface SavedResource extends Decoded {
  device: string;
}

export interface SavedUserObject extends Decoded {
  identifier: string;
  version?: VersionDef;
  metadata: string;
}

export interface SavedVariable extends Decoded {
  /** DataType */ dtype: number;
  shape?: TensorShapeProto;
  trainable: boolean;
  /** VariableSynchronization */ synchronization: number;
  /** VariableAggregation */ aggregation: number;
  name: string;
  device: string;
  experimental_distributed_variable_components: SavedVariable[];
}

export interface SaverDef extends Decoded {
  filename_tensor_name: string;
  save_tensor_name: string;
  restore_op_name: string;
  max_to_keep: number;
  sharded: boolean;
  keep_checkpoint_every_n_hours: number;
  /** SaverDef.CheckpointFormatVersion */ version: number;
}

export interface ScopedAllocatorOptions extends Decoded {
  enable_op: string[];
}

export interface SequenceExample extends Decoded {
  context?: Features;
  feature_lists?: FeatureLists;
}

export interface ServerDef extends Decoded {
  cluster?: ClusterDef;
  job_name: string;
  replica: number;
  task_index: number;
  default_session_config?: ConfigProto;
  protocol: string;
  port: number;
  cluster_device_filters?: ClusterDeviceFilters;
}

export interface SessionLog extends Decoded {
  /** SessionLog.SessionStatus */ status: number;
  checkpoint_path: string;
  msg: string;
}

export interface SessionMetadata extends Decoded {
  name: string;
  version: bigint;
}

export interface SignatureDef extends Decoded {
  inputs: Record<string, TensorInfo>;
  outputs: Record<string, TensorInfo>;
  method_name: string;
  defaults: Record<string, TensorProto>;
}

export interface SourceMetadata extends Decoded {
  writer: string;
}

export interface StepStats extends Decoded {
  dev_stats: DeviceStepStats[];
}

export interface StructuredValue extends Decoded {
  none_value?: NoneValue;
  float64_value?: number;
  int64_value?: bigint;
  string_value?: string;
  bool_value?: boolean;
  tensor_shape_value?: TensorShapeProto;
  /** DataType */ tensor_dtype_value?: number;
  tensor_spec_value?: TensorSpecProto;
  type_spec_value?: TypeSpecProto;
  bounded_tensor_spec_value?: BoundedTensorSpecProto;
  list_value?: ListValue;
  tuple_value?: TupleValue;
  dict_value?: DictValue;
  named_tuple_value?: NamedTupleValue;
  tensor_value?: TensorProto;
  numpy_value?: TensorProto;
}

export interface Summary extends Decoded {
  value: Summary_Value[];
}

export interface Summary_Audio extends Decoded {
  sample_rate: number;
  num_channels: bigint;
  length_frames: bigint;
  encoded_audio_string: Uint8Array;
  content_type: string;
}

export interface Summary_Image extends Decoded {
  height: number;
  width: number;
  colorspace: number;
  encoded_image_string: Uint8Array;
}

export interface Summary_Value extends Decoded {
  node_name: string;
  tag: string;
  metadata?: SummaryMetadata;
  simple_value?: number;
  obsolete_old_style_histogram?: Uint8Array;
  image?: Summary_Image;
  histo?: HistogramProto;
  audio?: Summary_Audio;
  tensor?: TensorProto;
}

export interface SummaryDescription extends Decoded {
  type_hint: string;
}

export interface SummaryMetadata extends Decoded {
  plugin_data?: SummaryMetadata_PluginData;
  display_name: string;
  summary_description: string;
  /** DataClass */ data_class: number;
}

export interface SummaryMetadata_PluginData extends Decoded {
  plugin_name: string;
  content: Uint8Array;
}

export interface TaggedRunMetadata extends Decoded {
  tag: string;
  run_metadata: Uint8Array;
}

export interface TaskDeviceFilters extends Decoded {
  device_filters: string[];
}

export interface TensorDescription extends Decoded {
  /** DataType */ dtype: number;
  shape?: TensorShapeProto;
  allocation_description?: AllocationDescription;
}

export interface TensorInfo extends Decoded {
  name?: string;
  coo_sparse?: TensorInfo_CooSparse;
  composite_tensor?: TensorInfo_CompositeTensor;
  /** DataType */ dtype: number;
  tensor_shape?: TensorShapeProto;
}

export interface TensorInfo_CompositeTensor extends Decoded {
  type_spec?: TypeSpecProto;
  components: TensorInfo[];
}

export interface TensorInfo_CooSparse extends Decoded {
  values_tensor_name: string;
  indices_tensor_name: string;
  dense_shape_tensor_name: string;
}

export interface TensorProto extends Decoded {
  /** DataType */ dtype: number;
  tensor_shape?: TensorShapeProto;
  version_number: number;
  tensor_content: Uint8Array;
  half_val: number[];
  float_val: number[];
  double_val: number[];
  int_val: number[];
  string_val: Uint8Array[];
  scomplex_val: number[];
  int64_val: bigint[];
  bool_val: boolean[];
  dcomplex_val: number[];
  resource_handle_val: ResourceHandleProto[];
  variant_val: VariantTensorDataProto[];
  uint32_val: number[];
  uint64_val: bigint[];
  float8_val: Uint8Array;
}

export interface TensorShapeProto extends Decoded {
  dim: TensorShapeProto_Dim[];
  unknown_rank: boolean;
}

export interface TensorShapeProto_Dim extends Decoded {
  size: bigint;
  name: string;
}

export interface TensorSliceProto extends Decoded {
  extent: TensorSliceProto_Extent[];
}

export interface TensorSliceProto_Extent extends Decoded {
  start: bigint;
  length?: bigint;
}

export interface TensorSpecProto extends Decoded {
  name: string;
  shape?: TensorShapeProto;
  /** DataType */ dtype: number;
}

export interface ThreadPoolOptionProto extends Decoded {
  num_threads: number;
  global_name: string;
}

export interface TrackableObjectGraph extends Decoded {
  nodes: TrackableObjectGraph_TrackableObject[];
}

export interface TrackableObjectGraph_TrackableObject extends Decoded {
  children: TrackableObjectGraph_TrackableObject_ObjectReference[];
  attributes: TrackableObjectGraph_TrackableObject_SerializedTensor[];
  slot_variables: TrackableObjectGraph_TrackableObject_SlotVariableReference[];
  registered_saver?: RegisteredSaver;
  has_checkpoint_values?: BoolValue;
}

export interface TrackableObjectGraph_TrackableObject_ObjectReference extends Decoded {
  node_id: number;
  local_name: string;
}

export interface TrackableObjectGraph_TrackableObject_SerializedTensor extends Decoded {
  name: string;
  full_name: string;
  checkpoint_key: string;
}

export interface TrackableObjectGraph_TrackableObject_SlotVariableReference extends Decoded {
  original_variable_node_id: number;
  slot_name: string;
  slot_variable_node_id: number;
}

export interface TupleValue extends Decoded {
  values: StructuredValue[];
}

export interface TypeSpecProto extends Decoded {
  /** TypeSpecProto.TypeSpecClass */ type_spec_class: number;
  type_state?: StructuredValue;
  type_spec_class_name: string;
  num_flat_components: number;
}

export interface VariableDef extends Decoded {
  variable_name: string;
  initial_value_name: string;
  initializer_name: string;
  snapshot_name: string;
  save_slice_info_def?: SaveSliceInfoDef;
  is_resource: boolean;
  trainable: boolean;
  /** VariableSynchronization */ synchronization: number;
  /** VariableAggregation */ aggregation: number;
}

export interface VariantTensorDataProto extends Decoded {
  type_name: string;
  metadata: Uint8Array;
  tensors: TensorProto[];
}

export interface VerifierConfig extends Decoded {
  verification_timeout_in_ms: bigint;
  /** VerifierConfig.Toggle */ structure_verifier: number;
}

export interface VersionDef extends Decoded {
  producer: number;
  min_consumer: number;
  bad_consumers: number[];
}

export interface CppShapeInferenceResult extends Decoded {
  shape?: TensorShapeProto;
  handle_data?: CppShapeInferenceResult_HandleData;
}

export interface CppShapeInferenceResult_HandleData extends Decoded {
  is_set: boolean;
  shape_and_type: CppShapeInferenceResult_HandleShapeAndType[];
}

export interface CppShapeInferenceResult_HandleShapeAndType extends Decoded {
  shape?: TensorShapeProto;
  /** DataType */ dtype: number;
  type?: FullTypeDef;
}

export interface data_AutotuneOptions extends Decoded {
  enabled?: boolean;
  cpu_budget?: number;
  ram_budget?: bigint;
  /** data.model.AutotuneAlgorithm */ autotune_algorithm?: number;
  initial_parallelism?: bigint;
}

export interface data_DistributeOptions extends Decoded {
  /** data.AutoShardPolicy */ auto_shard_policy: number;
  num_devices?: number;
}

export interface data_OptimizationOptions extends Decoded {
  apply_default_optimizations?: boolean;
  filter_fusion?: boolean;
  map_and_batch_fusion?: boolean;
  map_and_filter_fusion?: boolean;
  map_fusion?: boolean;
  map_parallelization?: boolean;
  noop_elimination?: boolean;
  parallel_batch?: boolean;
  shuffle_and_repeat_fusion?: boolean;
  filter_parallelization?: boolean;
  inject_prefetch?: boolean;
  seq_interleave_prefetch?: boolean;
}

export interface data_Options extends Decoded {
  dataset_name?: string;
  framework_type: string[];
  deterministic?: boolean;
  autotune_options?: data_AutotuneOptions;
  distribute_options?: data_DistributeOptions;
  optimization_options?: data_OptimizationOptions;
  service_options?: data_ServiceOptions;
  slack?: boolean;
  threading_options?: data_ThreadingOptions;
  /** data.ExternalStatePolicy */ external_state_policy?: number;
  symbolic_checkpoint?: boolean;
  warm_start?: boolean;
}

export interface data_ServiceOptions extends Decoded {
  pinned?: boolean;
}

export interface data_ThreadingOptions extends Decoded {
  max_intra_op_parallelism?: number;
  private_threadpool_size?: number;
}
