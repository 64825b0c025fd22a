/** What `analyzeGraph` finds, and its text form. */

import type { DType } from "../../../meta/dtypes.ts";
import { showShape } from "../../../meta/show.ts";
import { table } from "../../base/table.ts";

/** One output of a node. `null` is an unknown size, rank or number of bytes. */
export interface AnalyzedTensor {
  readonly dtype: DType;
  readonly shape: (number | null)[] | null;
  readonly bytes: number | null;
}

/** One node. A node inside a function has the call's name before its own. */
export interface AnalyzedNode {
  readonly name: string;
  readonly op: string;
  /** Tensors, such as "x:0". */
  readonly inputs: string[];
  readonly outputs: AnalyzedTensor[];
  /** A multiply and an add count as two. `null` where it could not be estimated. */
  readonly flops: number | null;
  /** The bytes that it reads and writes, or `null`. */
  readonly bytesMoved: number | null;
}

/** A tree of ops that occurs more than once. */
export interface RepeatedSubgraph {
  /** Such as "Relu(BiasAdd(MatMul))". */
  readonly pattern: string;
  /** The ops in one occurrence. */
  readonly size: number;
  /** Its occurrences, none of which overlap. */
  readonly count: number;
  /** The last node of each occurrence. */
  readonly roots: string[];
}

/** A graph's estimated cost. It is plain data, and `String(analysis)` is a readable summary. */
export interface GraphAnalysis {
  /** Each after its inputs. */
  readonly nodes: AnalyzedNode[];
  readonly outputs: Record<string, AnalyzedTensor>;
  readonly flops: number;
  readonly bytesMoved: number;
  /** Constants and variables. */
  readonly weightBytes: number;
  /** The weights, and the most that other tensors hold at once when the nodes run one by one. */
  readonly peakBytes: number;
  /** The node that is running at the peak. */
  readonly peakNode: string | null;
  /** Those that repeat the most nodes come first. */
  readonly repeated: RepeatedSubgraph[];
  /** The nodes that the totals leave out, in whole or in part. */
  readonly unestimated: { readonly node: string; readonly op: string; readonly reason: string }[];
}

const ROWS = 10;

const number = (value: number | null): string => value?.toLocaleString("en-US") ?? "?";
const shapeText = ({ dtype, shape }: AnalyzedTensor): string =>
  `${dtype} ${showShape(shape?.map((size) => size ?? -1) ?? null)}`;

function section(title: string, rows: readonly string[][], right: number[] = []): string[] {
  return rows.length === 0 ? [] : ["", title, table(rows, { indent: 2, right, most: ROWS })];
}

export function formatAnalysis(analysis: GraphAnalysis): string {
  const { nodes, outputs, flops, bytesMoved, peakBytes, weightBytes, repeated, unestimated } = analysis;
  const costly = nodes.filter((node) => node.flops).sort((a, b) => b.flops! - a.flops!);
  return [
    `${number(nodes.length)} nodes, ${number(flops)} FLOPs, ${number(bytesMoved)} bytes moved`,
    `Peak memory: ${number(peakBytes)} bytes, of which ${number(weightBytes)} are weights`,
    ...section(
      "Outputs",
      Object.entries(outputs).map(([name, tensor]) => [name, shapeText(tensor)]),
    ),
    ...section(
      "Most FLOPs",
      costly.map((node) => [number(node.flops), node.op, node.outputs.map(shapeText)[0] ?? "", node.name]),
      [0],
    ),
    ...section(
      "Most repeated",
      repeated.map(({ count, pattern }) => [`${count} x`, pattern]),
      [0],
    ),
    ...section(
      "Not fully counted",
      unestimated.map(({ node, op, reason }) => [op, reason, node]),
    ),
  ].join("\n");
}
