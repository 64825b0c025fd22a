/**
 * Times the nodes of a compiled function. Only a session reports them, and it cannot reach eager variables.
 * So the function is run there on copies of them, and all that it computes is thrown away.
 */
import { DTYPES } from "../../../meta/dtypes.ts";
import { decode } from "../../../meta/protos/mod.ts";
import { opDef } from "../../../meta/registry.ts";
import type { Program } from "../../function/program.ts";
import { describe, type ValueType } from "../../function/trace.ts";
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

/** The scope of the function's own nodes, which tells them from those that feed it. */
const CALL = "call";

export class Rehearsal implements Disposable {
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
      const value = Placeholder(contents ? { ...contents } : { dtype, shape });
      (contents ? variables : plain).push(value);
      if (!contents) return value;
      const handle = VarHandleOp({ ...contents, shared_name: `copy_${index}` });
      AssignVariableOp(describe(handle, { dtype, shape, contents }), value);
      return handle;
    };
    const assignments = graph.collect(() => inputs.push(...program.inputTypes.map(input)));
    // An Identity keeps each result from being pruned, with no need to fetch it.
    const targets = graph.collect(() => {
      for (const result of program.function().call(inputs, { name: CALL })) Identity(result);
    });
    const isAssignment = ({ type }: Operation) => type === "AssignVariableOp";
    this.#program = program;
    this.#session = new Session(graph);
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
      .filter(({ node, op }) => node.includes(`${CALL}/`) && !(op === "Identity" && node.startsWith("Func/")))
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
