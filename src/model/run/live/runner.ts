/** Runs a model's graph as traced functions on eager state, so that it can be differentiated, trained and exported. */
import { withDevice } from "../../../context/devices.ts";
import { Interpreter } from "../../../function/interpreter.ts";
import type { Session } from "../../../graph/session/session.ts";
import { withIndex } from "../../../graphdef/tensor_names.ts";
import { eagerly } from "../../../ops/state.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Variable } from "../../../variable/variable.ts";
import type { ModelGraph } from "../../graph/load_graph.ts";
import type { ModelSignature } from "../../signature.ts";
import type { Callable, EagerRunner, ModelFunction } from "../runner.ts";
import { TracedFunctions } from "../traced_functions.ts";
import { savedFunctions } from "./functions.ts";
import { Layout } from "./layout.ts";
import { nodesOf, refuseUntraceable, refuseWritesInFlight } from "./obstacles.ts";
import { savedGradients, withSavedGradient } from "./saved_gradients.ts";
import { State } from "./state.ts";

let loads = 0;

export class LiveRunner implements EagerRunner {
  readonly layout: Layout;
  readonly interpreter: Interpreter;
  readonly state: State;
  readonly traced: TracedFunctions = new TracedFunctions();

  /** Copies the state of `session`, which is left as it was. */
  constructor(
    session: Session,
    source: ModelGraph,
    { signatures, inFlight }: Record<"signatures" | "inFlight", readonly ModelSignature[]>,
  ) {
    this.layout = new Layout(source);
    const needed = signatures.flatMap((signature) => nodesOf(this.layout, signature));
    refuseUntraceable(needed);
    refuseWritesInFlight(this.layout, inFlight);
    const gradientOf = savedGradients(this.layout);
    this.interpreter = new Interpreter(
      this.layout.graph.library?.function ?? [],
      `load_${++loads}_`,
      (node, inputs, tensorNamed) => {
        const gradient = gradientOf(node);
        if (!gradient) return this.state.resourceOf(node);
        return withSavedGradient(gradient, inputs as Tensor[], {
          capture: (source) => (typeof source === "number" ? this.state.object(source) : tensorNamed(source)),
          call: (name, args) => this.interpreter.call(name, args),
        });
      },
    );
    this.state = new State(this.layout, this.interpreter, session);
    try {
      eagerly(() => withDevice("", () => this.state.move([...new Set(needed)], source.metaGraph)));
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  get variables(): readonly Variable[] {
    return this.state.variables;
  }

  functions(): [string, ModelFunction][] {
    return savedFunctions(this);
  }

  prepare({ name, inputs, outputs, targets }: ModelSignature): Callable {
    return this.traced.add(name, inputs, (params) => {
      const fed = new Map(inputs.map(({ tensor }, i) => [withIndex(tensor), params[i]!]));
      const given = (input: string) => fed.get(withIndex(input)) ?? this.state.given(input);
      return this.interpreter.run(this.layout.nodes, {
        outputs: outputs.map(({ tensor }) => tensor),
        targets,
        given,
      });
    });
  }

  toEager(): this {
    return this;
  }

  dispose(): void {
    this.traced[Symbol.dispose]();
    this.interpreter[Symbol.dispose]();
    this.state[Symbol.dispose]();
  }
}
