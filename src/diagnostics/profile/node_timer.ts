/**
 * Times the nodes of a compiled function. Only a session reports them, and it cannot reach eager variables.
 * So the function is run there on copies of them, and all that it computes is thrown away.
 */

import { DTYPES } from "../../../meta/dtypes.ts";
import { decode } from "../../../meta/protos/mod.ts";
import { opDef } from "../../../meta/registry.ts";
import type { Program } from "../../function/program.ts";
import { describe, type ValueType } from "../../function/value_type.ts";
import { Graph } from "../../graph/graph.ts";
import type { Operation } from "../../graph/operation.ts";
import type { PreparedRun } from "../../graph/session/prepared_run.ts";
import { Session } from "../../graph/session/session.ts";
import { raw } from "../../ops/raw.ts";
import { tidy } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { ProfileEvent } from "./recording.ts";
import { StepReader } from "./step_stats.ts";

const { AssignVariableOp, Identity, Placeholder, ReadVariableOp, VarHandleOp } = raw;

/** The stateful ops whose effects stay inside the session: on variables, random streams and control flow. */
const CONTAINED =
  /^(\w+VariableOp|VariableShape|VarIsInitializedOp|Resource(Gather|Scatter|Apply|SparseApply|StridedSlice)\w*|Random(Uniform\w*|StandardNormal|Shuffle|Gamma|Poisson\w*)|\w*TruncatedNormal|Multinomial|Rng\w+|If|Case|While|StatefulPartitionedCall|Assert|CheckNumerics\w*)$/;

/** The node that calls the function. Once inlined, the function's nodes are in its scope. */
const CALL = "call";
/** The nodes that are there only to feed the call or to keep it. */
const SCAFFOLD = /^(scaffold|Func)\//;
/** Without this a session leaves the call as it is, and its nodes are neither optimized nor described. */
const INLINING = {
  graph_options: {
    optimizer_options: { do_function_inlining: true },
    rewrite_options: { min_graph_nodes: -1 },
  },
};

export class NodeTimer implements Disposable {
  readonly #program: Program;
  readonly #session: Session;
  readonly #assign: PreparedRun;
  readonly #call: PreparedRun;
  readonly #reader = new StepReader();
  #isWarm = false;

  /** Whether a session can take the inputs of `program`, and running it there has no effect outside. */
  static suits({ inputTypes, trace }: Program): boolean {
    if (!inputTypes.every(({ dtype, contents }) => DTYPES[contents?.dtype ?? dtype].kind !== "opaque"))
      return false;
    const { node, library } = decode("GraphDef", trace.state.graph.toBytes());
    const functions = library?.function ?? [];
    const names = new Set(functions.map(({ signature }) => signature?.name));
    return [...node, ...functions.flatMap(({ node_def }) => node_def)].every(
      ({ op }) => names.has(op) || CONTAINED.test(op) || !opDef(op).isStateful,
    );
  }

  constructor(program: Program) {
    const graph = new Graph();
    const variables: Tensor[] = [];
    const plain: Tensor[] = [];
    const inputs: Tensor[] = [];
    const input = ({ dtype, shape, contents }: ValueType, index: number): Tensor => {
      const type = contents ? { dtype: contents.dtype, shape: contents.shape } : { dtype, shape };
      const value = Placeholder(type);
      (contents ? variables : plain).push(value);
      if (!contents) return value;
      const handle = VarHandleOp({
        ...type,
        name: `scaffold/variable_${index}`,
        shared_name: `copy_${index}`,
      });
      AssignVariableOp(describe(handle, { dtype, shape, contents }), value);
      return handle;
    };
    const assignments = graph.collect(() => inputs.push(...program.inputTypes.map(input)));
    // A call that is itself a target is not inlined. The wrapped form has a result that waits for its effects.
    const results = graph.build(() => program.function("wrapped").call(inputs, { name: CALL }));
    const targets = graph.collect(() =>
      results.map((result, i) => Identity(result, { name: `scaffold/result_${i}` })),
    );
    const isAssignment = ({ type }: Operation) => type === "AssignVariableOp";
    this.#program = program;
    this.#session = new Session(graph, { config: INLINING });
    this.#assign = this.#session.prepare([], variables, { targets: assignments.filter(isAssignment) });
    this.#call = this.#session.prepare([], plain, { targets });
  }

  run(inputs: readonly Tensor[]): { events: ProfileEvent[]; peakBytes: number } {
    // A kernel's first run is slow, and this session's kernels are new however warm the function's are.
    if (!this.#isWarm) this.#call.run(this.#copyVariables(inputs));
    this.#isWarm = true;
    let timed: ReturnType<StepReader["read"]> = { events: [], peakBytes: 0 };
    this.#call.run(this.#copyVariables(inputs), {
      options: this.#reader.runOptions(),
      onMetadata: (metadata) => {
        timed = this.#reader.read(metadata, this.#program.trace.name);
      },
    });
    const events = timed.events
      .filter(({ node }) => node !== CALL && !SCAFFOLD.test(node))
      .map((event) => ({ ...event, node: event.node.replace(`${CALL}/`, "") }));
    return { ...timed, events };
  }

  [Symbol.dispose](): void {
    this.#session.dispose();
    this.#session.graph.dispose();
  }

  /** Gives the inputs that are not variables. */
  #copyVariables(inputs: readonly Tensor[]): Tensor[] {
    const types = this.#program.inputTypes;
    tidy(() => {
      const read = (handle: Tensor, i: number) => {
        const { contents } = types[i]!;
        return contents ? [ReadVariableOp(handle, { dtype: contents.dtype })] : [];
      };
      this.#assign.run(inputs.flatMap(read));
    });
    return inputs.filter((_, i) => !types[i]!.contents);
  }
}
