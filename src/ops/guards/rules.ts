/** The kinds of rule that a guard is made of. */
import { type Guard, inputsNamed, refuse, say, wrongShape } from "./site.ts";
import { atMost, equal, type Int, less } from "./values.ts";

/** What an op's kernel assumes and does not check. */
export interface Rules {
  /**
   * The shape of each input in order, with a letter for each axis. Axes with the same letter have the same
   * size, `_` has any, and `+` any but 0. An input that is `*`, or is not listed, is left to the kernel.
   */
  readonly shapes?: string;
  /** Inputs that have exactly one element. */
  readonly single?: readonly string[];
  /** Inputs that have at least one element. */
  readonly filled?: readonly string[];
  /** The least value of an attr, or of an input's elements. */
  readonly least?: Readonly<Record<string, number>>;
  /** The greatest. */
  readonly most?: Readonly<Record<string, number>>;
  /** Whatever else. */
  readonly check?: Guard;
}

function shapes(patterns: string): Guard {
  const wanted = patterns.split(" ");
  return (site, inputs) => {
    const sizes: Record<string, Int> = {};
    wanted.forEach((axes, at) => {
      if (axes === "*") return;
      const [input, { name }] = [inputs[at]!, site.call.def.inputs[at]!];
      site.unless(equal(input.rank, axes.length))?.(wrongShape(name, input, `rank ${axes.length}`));
      for (let axis = 0; axis < axes.length; axis++) {
        const letter = axes[axis]!;
        if (letter === "_") continue;
        const [size, first] = [input.dim(axis), sizes[letter]];
        if (letter === "+")
          site.unless(less(0, size))?.(wrongShape(name, input, `a size of at least 1 on axis ${axis}`));
        else if (first === undefined) sizes[letter] = size;
        else site.unless(equal(size, first))?.(wrongShape(name, input, say`size ${first} on axis ${axis}`));
      }
    });
  };
}

export function single(name: string): Guard {
  return (site, inputs) => {
    for (const input of inputsNamed(site, inputs, name))
      site.unless(equal(input.size, 1))?.(say`${name} has shape ${input.shown}, and must be a scalar`);
  };
}

export function filled(name: string): Guard {
  return (site, inputs) => {
    for (const input of inputsNamed(site, inputs, name))
      site.unless(less(0, input.size))?.(wrongShape(name, input, "at least one element"));
  };
}

export function atLeast(name: string, least: number): Guard {
  return (site, inputs) => {
    const attr = site.call.attrs[name] as number | number[] | undefined;
    const check = (found: Int) =>
      site.unless(atMost(least, found))?.(say`${name} has the value ${found}, and must be at least ${least}`);
    if (attr !== undefined) check(Math.min(...[attr].flat().map(Number)));
    for (const input of inputsNamed(site, inputs, name))
      if (least > 0 || !input.isCounts()) check(input.least);
  };
}

export function upTo(name: string, most: number): Guard {
  return (site, inputs) => {
    const attr = site.call.attrs[name];
    const found = attr === undefined ? inputsNamed(site, inputs, name)[0]!.most : Number(attr);
    site.unless(atMost(found, most))?.(say`${name} has the value ${found}, and must be at most ${most}`);
  };
}

/** In each group of list attrs, those that the op has are equally long. */
export function sameLengths(...groups: (readonly string[])[]): Guard {
  return (site) => {
    const lengthOf = (name: string) => (site.call.attrs[name] as unknown[] | undefined)?.length;
    for (const [first, ...others] of groups) {
      const odd = others.find((name) => lengthOf(name) !== lengthOf(first!));
      if (odd)
        refuse(
          site,
          `${odd} has ${lengthOf(odd)} values, and must have ${lengthOf(first!)}, as ${first} has`,
        );
    }
  };
}

export function allOf(guards: readonly Guard[]): Guard | undefined {
  if (guards.length < 2) return guards[0];
  return (site, inputs) => {
    for (const guard of guards) guard(site, inputs);
  };
}

export function guardsOf(rules: Rules): Guard[] {
  return [
    ...(rules.shapes ? [shapes(rules.shapes)] : []),
    ...(rules.single ?? []).map(single),
    ...(rules.filled ?? []).map(filled),
    ...Object.entries(rules.least ?? {}).map(([name, least]) => atLeast(name, least)),
    ...Object.entries(rules.most ?? {}).map(([name, most]) => upTo(name, most)),
    ...(rules.check ? [rules.check] : []),
  ];
}
