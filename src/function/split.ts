/**
 * A program in two halves for a tape: a forward pass that also returns its residuals (the intermediates
 * that gradients need), and backward passes that take them.
 * So the program runs once, and its effects happen once.
 */

import { TensorFlowError } from "../../ffi/error.ts";
import type { Handle } from "../../ffi/handle.ts";
import type { DType } from "../../meta/dtypes.ts";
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

export const canSeed = ({ dtype }: { dtype: DType }): boolean =>
  isDifferentiable(dtype) && dtype !== "resource";

const bits = (flags: readonly boolean[]): string => flags.map(Number).join("");

export class Split implements Disposable {
  /** Its results are the program's, and then the residuals. */
  readonly forward: Program;
  /** Indices into `Values` of the residuals that a backward pass reads. */
  readonly needs: readonly number[];
  /** Which inputs any gradient reaches. */
  readonly reaches: readonly boolean[];
  readonly #trace: Trace;
  readonly #tape = new Tape(false);
  readonly #resultCount: number;
  /** The results, and once they are known the residuals. */
  #outputs: readonly Tensor[];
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
    const results = trace.run((params) => this.#tape.during(() => program.replay(params)));
    this.#outputs = results;
    this.#resultCount = results.length;

    // The widest backward pass shows what to save. An op with no rule is an error only if it is asked for.
    let failed = false;
    const widest = this.#tracePass(results.map(canSeed), watched, () => {
      failed = true;
    });
    const used = widest.traced.program.captures.filter((tensor) => endpointOf(tensor)?.state === trace.state);
    const known = new Set([...trace.params, ...results].map(idOf));
    const outputs = [...results, ...used.filter((tensor) => !known.has(idOf(tensor))).map(retain)];
    for (const [place, tensor] of [...trace.params, ...outputs].entries()) {
      if (!this.#places.has(idOf(tensor))) this.#places.set(idOf(tensor), place);
    }
    this.#outputs = outputs;
    this.needs = used.map((tensor) => this.#places.get(idOf(tensor))!);
    this.reaches = widest.parts.map(Boolean);
    this.forward = new Program(trace, outputs);
    this.#hold = this.forward.hold();
    if (failed) widest.traced[Symbol.dispose]();
    else this.#passes.set(bits([...this.#seedingResults([]), ...watched]), widest);
  }

  /** Which of the `wanted` inputs get a gradient from the `seeded` outputs. */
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
    const seeded = this.#outputs.map((output, i) => canSeed(output) && given[i] === true);
    const key = bits([...seeded, ...wanted]);
    let pass = this.#passes.get(key);
    if (pass) return pass;
    pass = withDevice("", () => this.#tracePass(seeded, wanted));
    const isLost = (tensor: Tensor) =>
      endpointOf(tensor)?.state === this.#trace.state && !this.#places.has(idOf(tensor));
    if (pass.traced.program.captures.some(isLost)) {
      // It asks for zeros in the shape of something that was not saved. Seeding every result avoids that.
      pass.traced[Symbol.dispose]();
      const wider = this.#seedingResults(seeded);
      if (bits(seeded) === bits(wider)) {
        throw new TensorFlowError(
          "UNIMPLEMENTED",
          `Cannot differentiate ${this.#trace.name}: a gradient rule needs a tensor that the forward pass did not keep. For a second derivative, record the first with a second tape around this one`,
        );
      }
      pass = this.#pass(wider, wanted);
    }
    this.#passes.set(key, pass);
    return pass;
  }

  /** `seeded`, with every result that can have a gradient. */
  #seedingResults(seeded: readonly boolean[]): boolean[] {
    return this.#outputs.map((output, i) => (i < this.#resultCount ? canSeed(output) : seeded[i] === true));
  }

  #tracePass(seeded: readonly boolean[], wanted: readonly boolean[], onFailure?: () => void): Pass {
    const targets = this.#outputs.filter((_, i) => seeded[i]);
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
