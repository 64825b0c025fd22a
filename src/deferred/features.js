// @ts-self-types="./features.d.ts"
// Generated from features.d.ts by scripts/generate_deferred.ts. Do not edit.
import { Feature } from "./stand_ins.ts";

const $autodiff = new Feature("../autodiff/mod.ts");
export const GradientTape = $autodiff.class("GradientTape");
export const IndexedSlices = $autodiff.class("IndexedSlices");
export const customGradient = $autodiff.function("customGradient");
export const grad = $autodiff.function("grad");
export const jacobian = $autodiff.function("jacobian");
export const jvp = $autodiff.function("jvp");
export const registerGradient = $autodiff.function("registerGradient");
export const stopGradient = $autodiff.function("stopGradient");
export const valueAndGrad = $autodiff.function("valueAndGrad");
export const vjp = $autodiff.function("vjp");

const $data = new Feature("../data/mod.ts");
export const Dataset = $data.class("Dataset");
export const parseExample = $data.function("parseExample");

const $diagnostics_analysis = new Feature("../diagnostics/analysis/mod.ts");
export const analyzeGraph = $diagnostics_analysis.function("analyzeGraph");
export const collectGraphs = $diagnostics_analysis.function("collectGraphs");

const $diagnostics_monitoring = new Feature("../diagnostics/monitoring/mod.ts");
export const captureLogs = $diagnostics_monitoring.function("captureLogs");
export const monitoring = $diagnostics_monitoring.object("monitoring", ["counter","intGauge","stringGauge","boolGauge","sampler"]);

const $diagnostics_profile = new Feature("../diagnostics/profile/mod.ts");
export const allowProfiling = $diagnostics_profile.function("allowProfiling");
export const profile = $diagnostics_profile.function("profile");

const $distribute_cluster = new Feature("../distribute/cluster/mod.ts");
export const Server = $distribute_cluster.class("Server");
export const connectToCluster = $distribute_cluster.function("connectToCluster");

const $distribute_parallel = new Feature("../distribute/parallel/mod.ts");
export const MultiDevice = $distribute_parallel.class("MultiDevice");
export const MultiWorker = $distribute_parallel.class("MultiWorker");

const $function = new Feature("../function/mod.ts");
export const compile = $function.function("compile");
export const cond = $function.function("cond");
export const configureXla = $function.function("configureXla");
export const scan = $function.function("scan");
export const switchCase = $function.function("switchCase");
export const whileLoop = $function.function("whileLoop");

const $graph = new Feature("../graph/mod.ts");
export const Graph = $graph.class("Graph");
export const GraphFunction = $graph.class("GraphFunction");
export const Operation = $graph.class("Operation");
export const colocateWith = $graph.function("colocateWith");
export const constant = $graph.function("constant");
export const controlDependencies = $graph.function("controlDependencies");
export const dropout = $graph.function("dropout");
export const nameScope = $graph.function("nameScope");
export const ones = $graph.function("ones");
export const placeholder = $graph.function("placeholder");
export const randomNormal = $graph.function("randomNormal");
export const randomUniform = $graph.function("randomUniform");
export const range = $graph.function("range");
export const zeros = $graph.function("zeros");

const $graph_session = new Feature("../graph/session/mod.ts");
export const Session = $graph_session.class("Session");

const $io_checkpoint = new Feature("../io/checkpoint/mod.ts");
export const readCheckpoint = $io_checkpoint.function("readCheckpoint");
export const writeCheckpoint = $io_checkpoint.function("writeCheckpoint");

const $io_events = new Feature("../io/events/mod.ts");
export const SummaryWriter = $io_events.class("SummaryWriter");
export const readEvents = $io_events.function("readEvents");

const $io_file_system = new Feature("../io/file_system/mod.ts");
export const fs = $io_file_system.object("fs", ["copy","exists","glob","list","loadPlugin","mkdir","read","readText","remove","rename","stat","write"]);

const $io_npy = new Feature("../io/npy/mod.ts");
export const readNpy = $io_npy.function("readNpy");
export const readNpz = $io_npy.function("readNpz");
export const writeNpy = $io_npy.function("writeNpy");
export const writeNpz = $io_npy.function("writeNpz");

const $io_records = new Feature("../io/records/mod.ts");
export const RecordWriter = $io_records.class("RecordWriter");
export const decodeExample = $io_records.function("decodeExample");
export const decodeSequenceExample = $io_records.function("decodeSequenceExample");
export const encodeExample = $io_records.function("encodeExample");
export const encodeSequenceExample = $io_records.function("encodeSequenceExample");
export const readRecords = $io_records.function("readRecords");

const $model_export = new Feature("../model/export/mod.ts");
export const asset = $model_export.function("asset");
export const saveModel = $model_export.function("saveModel");

const $model = new Feature("../model/mod.ts");
export const inspectGraphModel = $model.function("inspectGraphModel");
export const inspectSavedModel = $model.function("inspectSavedModel");
export const loadGraphModel = $model.function("loadGraphModel");
export const loadSavedModel = $model.function("loadSavedModel");

const $model_optimize = new Feature("../model/optimize/mod.ts");
export const optimize = $model_optimize.object("optimize", ["foldBatchNorms","foldConstants","freeze","grappler","prepareQuantizedTraining","quantizeWeights","strip"]);

const $nn = new Feature("../nn/mod.ts");
export const nn = $nn.object("nn", ["AvgPool2D","BatchNorm","Conv2D","Dense","Dropout","Embedding","Flatten","LSTM","LayerNorm","MaxPool2D","Module","MultiHeadAttention","Sequential","accuracy","elu","gelu","initializers","leakyRelu","losses","relu","sigmoid","silu","softmax","softplus","tanh"]);

const $ops_catalog = new Feature("../ops/catalog/mod.ts");
export const apiDef = $ops_catalog.function("apiDef");
export const loadOpLibrary = $ops_catalog.function("loadOpLibrary");
export const opKernels = $ops_catalog.function("opKernels");

const $train_checkpoint = new Feature("../train/checkpoint/mod.ts");
export const Checkpoint = $train_checkpoint.class("Checkpoint");

const $train_fit = new Feature("../train/fit/mod.ts");
export const evaluate = $train_fit.function("evaluate");
export const fit = $train_fit.function("fit");

const $train_optimizers = new Feature("../train/optimizers/mod.ts");
export const optimizers = $train_optimizers.object("optimizers", ["Adagrad","Adam","AdamW","Optimizer","RMSProp","SGD","schedules"]);

const $variable = new Feature("../variable/mod.ts");
export const Variable = $variable.class("Variable");

if (!Feature.canDefer) await Feature.loadAll();
