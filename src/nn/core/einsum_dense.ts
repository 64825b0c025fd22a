import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkInteger } from "../../base/options.ts";
import { einsum } from "../../library/linalg/einsum.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { elementCount } from "../../tensor/values.ts";
import { rankOf, refuseInput } from "../base/axes.ts";
import { BaseLayer } from "../base/base_layer.ts";
import { activationOf, initializerOf } from "../base/options.ts";
import type { InitializerChoice, Weight } from "../base/types.ts";
import { inputSize } from "../base/weight_slot.ts";
import * as initializers from "../initializers.ts";
import { DENSE_OPTIONS, type DenseOptions } from "./dense.ts";

/** The options of a new EinsumDense. */
export interface EinsumDenseOptions extends Omit<DenseOptions, "useBias"> {
  /** The sizes of the output's letters, but for the batch's. One that the input has too may be null. */
  outputShape: number | readonly (number | null)[];
  /** The output's letters along which there is a bias. By default, there is none. */
  biasAxes?: string;
}

const EQUATION = /^(\.\.\.)?([a-z]+)(\.\.\.)?,([a-z]+)->\1([a-z]+)\3$/i;

/**
 * A product with a learned kernel, which an `einsum` equation describes.
 *
 * @example
 * ```ts
 * using heads = new tf.nn.EinsumDense("btf,fhd->bthd", { outputShape: [null, 4, 8], biasAxes: "hd" });
 * heads.forward(tf.ones([2, 5, 16])).shape; // [2, 5, 4, 8]
 * ```
 */
export class EinsumDense extends BaseLayer {
  readonly kernel!: Weight;
  readonly bias: Weight | undefined;
  readonly #equation: string;
  readonly #expected: () => (number | string)[];
  readonly #activation: (x: Tensor) => Tensor;
  /** How many axes the letters name, where a trailing ellipsis follows them. */
  readonly #leading: number | undefined;

  constructor(equation: string, options: EinsumDenseOptions) {
    const known = ["outputShape", "biasAxes", ...DENSE_OPTIONS.filter((name) => name !== "useBias")];
    const chosen = options?.kernelInitializer ?? options?.initializer;
    super(
      typeof chosen === "function"
        ? options
        : { ...options, ...(chosen && { kernelInitializer: undefined }) },
      known,
      { keepsMask: true },
    );
    const { attempt } = this;
    const [, before, input, after, weight, output] =
      EQUATION.exec(String(equation).replaceAll(" ", "")) ?? [];
    if (!input || !weight || !output || (before && after))
      throw cannot(
        attempt,
        `the equation must be such as "ab,bc->ac" or "...a,ab->...b", not ${show(equation)}`,
      );
    const { outputShape, biasAxes, seed } = options;
    const named = before ? output : output.slice(1);
    const sizes = [outputShape].flat();
    if (sizes.length !== named.length || outputShape === undefined)
      throw cannot(
        attempt,
        `outputShape must have a size for each of "${named}", and is ${show(outputShape)}`,
      );
    const stated = (letter: string) => sizes[named.indexOf(letter)] ?? undefined;
    const sizeOf = (letter: string) => {
      if (stated(letter) !== undefined) return checkInteger(attempt, "each size", stated(letter), [1]);
      if (input.includes(letter)) return inputSize(input.indexOf(letter) - (before ? input.length : 0));
      throw cannot(attempt, `neither the input nor outputShape gives the size of "${letter}"`);
    };
    const stray =
      [...output].find((letter) => !(input + weight).includes(letter)) ??
      [...(biasAxes ?? "")].find((letter) => !output.includes(letter));
    if (stray) throw cannot(attempt, `"${stray}" has no place in ${show(equation)}`);

    this.#equation = equation.replaceAll(" ", "");
    this.#leading = after ? input.length : undefined;
    this.#activation = activationOf(attempt, options.activation);
    this.#expected = () => [
      ...(before ? ["..."] : []),
      ...[...input].map((letter) => this.kernel?.shape[weight.indexOf(letter)] ?? stated(letter) ?? letter),
    ];
    const isOutput = [...weight].map((letter) => output.includes(letter));
    this.addWeight("kernel", {
      shape: [...weight].map(sizeOf),
      initializer: withFans(chosen, isOutput),
      seed,
    });
    if (!biasAxes) return;
    const spanned = [...output.slice(Math.min(...[...biasAxes].map((letter) => output.indexOf(letter))))];
    const parts = spanned.map((letter) => (biasAxes.includes(letter) ? sizeOf(letter) : 1));
    const trailing = (x: Tensor) => [
      ...parts.map((size) => (typeof size === "number" ? size : size(x, {}))),
      ...Array<number>(rankOf(x) - input.length).fill(1),
    ];
    this.addWeight("bias", { shape: after ? trailing : parts, initializer: "zeros" });
  }

  protected override accept(x: Input): Tensor {
    const input = this.floats(x);
    const rest = this.#leading === undefined ? 0 : rankOf(input) - this.#leading;
    if (rest < 0) refuseInput(input, `with too few axes for ${show(this.#equation)}`);
    return this.floats(input, [...this.#expected(), ...Array<number>(rest).fill(-1)]);
  }

  protected call(x: Tensor<"float32">): Tensor {
    const y = einsum(this.#equation, x, this.read(this.kernel) as Tensor<"float32">);
    return this.#activation(this.bias ? raw.AddV2(y, this.read(this.bias)) : y);
  }
}

/** An initializer that scales by the fans takes the kernel for a matrix from its summed axes to the others. */
function withFans(choice: InitializerChoice = "glorotUniform", isOutput: boolean[]): InitializerChoice {
  if (typeof choice !== "string" || !/^(glorot|he|lecun|variance)/.test(choice) || !(choice in initializers))
    return choice;
  return (shape, options) => {
    const fans = [false, true].map((side) => elementCount(shape.filter((_, at) => isOutput[at] === side)));
    return raw.Reshape(initializerOf("create EinsumDense", choice)(fans, options), shape);
  };
}
