/**
 * A program in two halves for a tape: a forward pass that also returns the intermediates that are needed,
 * and backward passes that take them. So the program runs once, and its effects happen once.
 */

import { TensorFlowError } from "../../ffi/error.ts";
import type { Handle } from "../../ffi/handle.ts";
import { backprop, idOf } from "../autodiff/backprop.ts";
import { IndexedSlices } from "../autodiff/indexed_slices.ts";
import { zerosLike } from "../autodiff/rules/steps.ts";
import { dense, type Gradients, isDifferentiable } from "../autodiff/step.ts";
import { Tape } from "../autodiff/tape.ts";
import { withDevice } from "../context/devices.ts";
import { endpointOf } from "../graph/endpoints.ts";
import { retain, type Tensor } from "../tensor/tensor.ts";
import { Program, Traced } from "./program.ts";
import { Trace } from "./trace.ts";
import { typeOf } from "./value_type.ts";

/** A backward pass for certain results and inputs. Its params are the upstream gradients. */
interface Pass {
  readonly traced: Traced;
  /** How many tensors each input's gradient is: none, one, or the three of IndexedSlices. */
  readonly parts: readonly number[];
  readonly seeded: readonly boolean[];
}

/** The values of one forward pass: its inputs, then all its outputs. Those that are not needed may be absent. */
export type Values = readonly (Tensor | undefined)[];

const bits = (flags: readonly boolean[]): string => flags.map(Number).join("");

export class Split implements Disposable {
  /** Its results are the program's, and then the intermediates. */
  readonly forward: Program;
  /** Indices into `Values` of the residuals that a backward pass reads. */
  readonly needs: readonly number[];
  /** Which of the program's results can have a gradient. */
  readonly seedable: readonly boolean[];
  /** Which inputs any gradient reaches. */
  readonly reaches: readonly boolean[];
  readonly #trace: Trace;
  readonly #tape = new Tape(false);
  readonly #results: readonly Tensor[];
  readonly #places = new Map<number, number>();
  readonly #passes = new Map<string, Pass>();
  readonly #hold: Handle;

  /** The split of a program for a tape that tracks the `watched` inputs. */
  static of(program: Program, watched: readonly boolean[]): Split {
    return program.derived(`split ${bits(watched)}`, () => withDevice("", () => new Split(program, watched)));
  }

  private constructor(program: Program, watched: readonly boolean[]) {
    const trace = new Trace(program.trace.name, program.inputTypes);
    this.#trace = trace;
    for (const [i, param] of trace.params.entries()) if (watched[i]) this.#tape.watch(param);
    this.#results = trace.run((params) => this.#tape.during(() => program.replay(params)));
    this.seedable = this.#results.map(({ dtype }) => isDifferentiable(dtype) && dtype !== "resource");

    // The widest backward pass shows what to save. An op with no rule is an error only if it is asked for.
    let failed = false;
    const widest = this.#tracePass(this.seedable, watched, () => {
      failed = true;
    });
    const used = widest.traced.program.captures.filter((tensor) => endpointOf(tensor)?.state === trace.state);
    const known = new Set([...trace.params, ...this.#results].map(idOf));
    const outputs = [...this.#results, ...used.filter((tensor) => !known.has(idOf(tensor))).map(retain)];
    for (const [place, tensor] of [...trace.params, ...outputs].entries()) {
      if (!this.#places.has(idOf(tensor))) this.#places.set(idOf(tensor), place);
    }
    this.needs = used.map((tensor) => this.#places.get(idOf(tensor))!);
    this.reaches = widest.parts.map(Boolean);
    this.forward = new Program(trace, outputs);
    this.#hold = this.forward.hold();
    if (failed) widest.traced[Symbol.dispose]();
    else this.#passes.set(bits([...this.seedable, ...watched]), widest);
  }

  /** Which of the `wanted` inputs get a gradient from the `seeded` results. */
  connected(seeded: readonly boolean[], wanted: readonly boolean[]): boolean[] {
    return this.#pass(seeded, wanted).parts.map(Boolean);
  }

  /** The inputs' gradients. `run` calls or replays the backward pass. */
  pull(
    { values, grads, wanted }: { values: Values; grads: Gradients; wanted: readonly boolean[] },
    run: (program: Program, inputs: Tensor[]) => Tensor[],
  ): Gradients {
    const { traced, parts, seeded } = this.#pass(grads.map(Boolean), wanted);
    const firstResult = this.#trace.params.length;
    const upstream = seeded.flatMap((isSeeded, i) => {
      if (!isSeeded) return [];
      return grads[i] ? dense(grads[i]) : zerosLike(values[firstResult + i]!);
    });
    const saved = traced.program.captures.map(
      (tensor) => values[this.#places.get(idOf(tensor)) ?? -1] ?? tensor,
    );
    const flat = run(traced.program, [...upstream, ...saved]);
    return parts.map((count) => {
      const [values, indices, denseShape] = flat.splice(0, count);
      return indices ? new IndexedSlices(values!, indices, denseShape!) : (values ?? null);
    });
  }

  #pass(given: readonly boolean[], wanted: readonly boolean[]): Pass {
    const seeded = this.seedable.map((can, i) => can && given[i]!);
    const key = bits([...seeded, ...wanted]);
    let pass = this.#passes.get(key);
    if (pass) return pass;
    pass = withDevice("", () => this.#tracePass(seeded, wanted));
    const isLost = (tensor: Tensor) =>
      endpointOf(tensor)?.state === this.#trace.state && !this.#places.has(idOf(tensor));
    if (pass.traced.program.captures.some(isLost)) {
      // It asks for zeros in the shape of something that was not saved. Seeding everything avoids that.
      pass.traced[Symbol.dispose]();
      if (bits(seeded) === bits(this.seedable)) {
        throw new TensorFlowError(
          "INTERNAL",
          `Cannot differentiate ${this.#trace.name}: a gradient rule uses other tensors from one pass to the next`,
        );
      }
      pass = this.#pass(this.seedable, wanted);
    }
    this.#passes.set(key, pass);
    return pass;
  }

  #tracePass(seeded: readonly boolean[], wanted: readonly boolean[], onFailure?: () => void): Pass {
    const targets = this.#results.filter((_, i) => seeded[i]);
    const parts = wanted.map(() => 0);
    const places = wanted.flatMap((isWanted, i) => (isWanted ? i : []));
    const body = (upstream: Tensor[]): Tensor[] => {
      const seeds = targets.map((target, i) => [target, upstream[i]!] as const);
      const sources = places.map((place) => this.#trace.params[place]!);
      return backprop(this.#tape.steps, { seeds, sources, onFailure }).flatMap((gradient, i) => {
        const tensors =
          gradient instanceof IndexedSlices
            ? [gradient.values, gradient.indices, gradient.denseShape]
            : gradient
              ? [gradient]
              : [];
        parts[places[i]!] = tensors.length;
        return tensors;
      });
    };
    const traced = new Traced(`${this.#trace.name}_backward`, [body], {
      types: targets.map(typeOf),
      forward: this.#trace,
    });
    return { traced, parts, seeded };
  }

  [Symbol.dispose](): void {
    for (const { traced } of this.#passes.values()) traced[Symbol.dispose]();
    this.#tape[Symbol.dispose]();
    this.#hold.dispose();
  }
}
