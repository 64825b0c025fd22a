export { analyzeGraph } from "./analyze.ts";
export { type CollectedGraphs, collectGraphs, type FunctionGraphs } from "./collect.ts";
export type { AnalyzedNode, AnalyzedTensor, GraphAnalysis, RepeatedSubgraph } from "./report.ts";
export type { Analyzable, AnalyzeOptions } from "./subject.ts";
