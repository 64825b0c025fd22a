/** Applies a guard to an eager call, where every fact is known. */
import { TensorFlowError } from "../../../ffi/error.ts";
import type { DType } from "../../../meta/dtypes.ts";
import type { HandleContents } from "../../tensor/backing.ts";
import { EagerValue } from "../../tensor/eager_value.ts";
import { backingOf, partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { runAsGiven } from "../eager_executor.ts";
import { eagerLiteral } from "../literals.ts";
import type { Call, GivenAttrs } from "../plan.ts";
import { type Guard, type Problem, refuse, type Site } from "./site.ts";
import { type Argument, type Bool, type Int, type Integers, literalOf, Value } from "./values.ts";

/** Reading a tensor costs about as much as a small op, and the same few permutations come again and again. */
const leasts = new WeakMap<object, Int>();

class EagerInput extends Value {
  readonly tensor: Tensor;
  #elements: Integers | undefined;

  constructor(tensor: Tensor) {
    super();
    this.tensor = tensor;
  }

  get dtype(): DType {
    return this.tensor.dtype;
  }

  get shape(): readonly number[] {
    return partialShapeOf(this.tensor)!;
  }

  override get identity(): object | undefined {
    const value = backingOf(this.tensor);
    return value instanceof EagerValue && !value.disposed ? value.allocation : undefined;
  }

  override elements(): Integers {
    this.#elements ??= this.tensor.data() as Integers;
    return this.#elements;
  }

  override contents(): HandleContents | undefined {
    return backingOf(this.tensor).contents;
  }

  override get least(): Int {
    const key = this.identity ?? this;
    let least = leasts.get(key);
    if (least === undefined) {
      least = super.least;
      leasts.set(key, least);
    }
    return least;
  }
}

class EagerSite implements Site {
  readonly call: Call;
  /** What was asked for. */
  made: Tensor[] | undefined;

  constructor(call: Call) {
    this.call = call;
  }

  unless(holds: Bool): ((problem: Problem) => void) | undefined {
    return holds === true ? undefined : refuse.bind(undefined, this);
  }

  ask(op: string, args: readonly Argument[], attrs?: GivenAttrs, output = 0): Value | undefined {
    const outcome = this.#run(op, args, attrs);
    return typeof outcome === "string" ? undefined : new EagerInput(outcome[output]!);
  }

  failureOf(op: string, args: readonly Argument[], attrs?: GivenAttrs): string | undefined {
    const outcome = this.#run(op, args, attrs);
    return typeof outcome === "string" ? outcome : undefined;
  }

  #run(op: string, args: readonly Argument[], attrs: GivenAttrs | undefined): Tensor[] | string {
    this.made ??= [];
    const { made } = this;
    const inputs = args.map((arg) => {
      if (arg instanceof Value) return (arg as EagerInput).tensor;
      made.push(eagerLiteral(...literalOf(arg)));
      return made.at(-1)!;
    });
    try {
      const outputs = runAsGiven(op, inputs, attrs);
      made.push(...outputs);
      return outputs;
    } catch (error) {
      if (error instanceof TensorFlowError) return error.message;
      throw error;
    }
  }
}

const inputOf = (tensor: Tensor): Value => new EagerInput(tensor);

export function guardCall(guard: Guard, call: Call, inputs: readonly Tensor[]): void {
  const site = new EagerSite(call);
  try {
    guard(site, inputs.map(inputOf));
  } finally {
    if (site.made) for (const tensor of site.made) tensor.dispose();
  }
}
