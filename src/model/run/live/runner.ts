/** Runs a model as traced functions on eager state, so that it can be differentiated, trained and exported. */

import { TensorFlowError } from "../../../../ffi/error.ts";
import { withDevice } from "../../../context/devices.ts";
import { callProgram } from "../../../function/call.ts";
import { inProgram } from "../../../function/execute.ts";
import { executeAsync } from "../../../function/execute_async.ts";
import { type Program, Traced } from "../../../function/program.ts";
import type { ValueType } from "../../../function/value_type.ts";
import type { Session } from "../../../graph/session/session.ts";
import { eagerly } from "../../../ops/state.ts";
import { asTensor } from "../../../tensor/convert.ts";
import { tensorFromData } from "../../../tensor/create.ts";
import { Operand } from "../../../tensor/operand.ts";
import { adopt, tidy } from "../../../tensor/scope.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { MetaGraph } from "../../formats/saved_model/meta_graph.ts";
import { inOrder } from "../../nodes.ts";
import type { Wiring } from "../../signature.ts";
import type { Call, Feed, Runner } from "../runner.ts";
import { Interpreter, obstacle } from "./interpreter.ts";
import { Layout } from "./layout.ts";
import { State } from "./state.ts";

let loads = 0;

const withIndex = (tensor: string): string => (tensor.includes(":") ? tensor : `${tensor}:0`);

export class LiveRunner implements Runner {
  readonly layout: Layout;
  readonly interpreter: Interpreter;
  readonly state: State;
  readonly #traces: Traced[] = [];

  /** Takes over the state of `session`, which is left as it was. */
  constructor(
    session: Session,
    { wirings, metaGraph }: { wirings: readonly Wiring[]; metaGraph?: MetaGraph },
  ) {
    this.layout = new Layout(session.graph, metaGraph);
    const { graph, nodes } = this.layout;
    const needed = wirings.flatMap(({ inputs, outputs, targets }) => {
      const fed = new Set(inputs.flatMap(({ tensor, optional }) => (optional ? [] : withIndex(tensor))));
      return inOrder(nodes, [...targets, ...outputs.map(({ tensor }) => tensor)], (input) =>
        fed.has(withIndex(input)),
      );
    });
    const problem = needed.map(({ op }) => obstacle(op)).find(Boolean);
    if (problem) {
      throw new TensorFlowError(
        "UNIMPLEMENTED",
        `Cannot train or trace this model: it uses ${problem}, which only a session runs. Export it again with TF2. It still runs outside tapes and traces`,
      );
    }
    this.interpreter = new Interpreter(graph.library?.function ?? [], `load_${++loads}_`);
    this.state = new State(this.layout, this.interpreter, session);
    try {
      eagerly(() => withDevice("", () => this.state.move([...new Set(needed)], metaGraph)));
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  /** Gives a function that traces `body` when it is first called. The program lives as long as the model. */
  lazily(name: string, types: readonly ValueType[], body: (params: Tensor[]) => Tensor[]): () => Program {
    let traced: Traced | undefined;
    return () => {
      if (!traced) {
        traced = withDevice("", () => new Traced(name, [body], { types }));
        this.#traces.push(traced);
      }
      return traced.program;
    };
  }

  prepare({ name, inputs, outputs, targets }: Wiring): Call {
    const program = this.lazily(name, inputs, (params) => {
      const fed = new Map(inputs.map(({ tensor }, i) => [withIndex(tensor), params[i]!]));
      const given = (input: string) => fed.get(withIndex(input)) ?? this.state.given(input);
      return this.interpreter.run(this.layout.nodes, {
        outputs: outputs.map(({ tensor }) => tensor),
        targets,
        given,
      });
    });
    const inputsFor = (feeds: readonly Feed[]) => [
      ...feeds.map((feed) =>
        feed instanceof Operand ? asTensor(feed, `run ${name}`) : adopt(tensorFromData(feed)),
      ),
      ...program().captures,
    ];
    return {
      run: (feeds) => tidy(() => callProgram(program(), inputsFor(feeds), false)),
      runAsync(feeds, limits) {
        const traced = program();
        return tidy(() => ({ run: executeAsync(traced, inputsFor(feeds), limits) })).run.catch((error) => {
          throw error === limits.signal?.reason ? error : inProgram(error, traced);
        });
      },
    };
  }

  dispose(): void {
    for (const traced of this.#traces) traced[Symbol.dispose]();
    this.interpreter[Symbol.dispose]();
    this.state[Symbol.dispose]();
  }
}
