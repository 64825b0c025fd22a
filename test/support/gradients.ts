// Checks gradient rules against the corpus, and against finite differences.
import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { builtInRules } from "../../src/autodiff/registry.ts";
import { dense } from "../../src/autodiff/step.ts";
import { attrsFromJson, difference, mapValues, readCorpus, tensorFromJson, toleranceFor } from "./shared.ts";

const mapNested = (value, convert) =>
  Array.isArray(value) ? value.map((item) => mapNested(item, convert)) : convert(value);
const isReal = (x) => /^b?float\d+$/.test(x.dtype);
const isDifferentiable = (x) => isReal(x) || x.dtype.startsWith("complex");
const loosely = (x) => ({ dtype: x.dtype, shape: isDifferentiable(x) ? x.shape.map(() => null) : x.shape });

/** Calls `f` through `tf.compile`, with the sizes of its float arguments unknown to the trace. */
function withUnknownSizes(f, args) {
  using compiled = tf.compile(f, { signature: mapNested(args, loosely) });
  return compiled(...args);
}

function corpusGradients(item, mode) {
  const names = Object.keys(item.inputs);
  const attrs = attrsFromJson(item.attrs);
  const forward = (...args) => [
    ...tf.call(item.op, Object.fromEntries(names.map((name, i) => [name, args[i]])), attrs),
  ];
  const differentiate = (f) => (args, upstream) => {
    const sources = mapValues(item.gradients, (_, name) => args[names.indexOf(name)]);
    using tape = new tf.GradientTape();
    tape.watch(sources);
    return tape.gradient(
      tape.record(() => f(...args)),
      sources,
      { upstream },
    );
  };
  const args = Object.values(item.inputs).map(tensorFromJson);
  const upstream = tensorFromJson(item.upstream);
  if (mode === "eager") return differentiate(forward)(args, upstream);
  if (mode === "unknown sizes")
    return withUnknownSizes((...traced) => differentiate(forward)(traced, upstream), args);
  using compiled = tf.compile(mode === "compiled" ? differentiate(forward) : forward);
  return mode === "compiled" ? compiled(args, upstream) : differentiate(compiled)(args, upstream);
}

/** What is wrong with the corpus's gradients of these ops, or of all, in one of `CORPUS_MODES`. */
export function corpusFaults(ops, mode) {
  const cases = readCorpus("gradients.jsonl").filter(({ op }) => ops?.includes(op) ?? true);
  const judge = (item) => {
    const got = corpusGradients(item, mode);
    return Object.entries(item.gradients)
      .map(([name, want]) => difference(got[name], want, toleranceFor(item.op))?.concat(` for ${name}`))
      .find(Boolean);
  };
  return cases.flatMap((item) => {
    try {
      const fault = tf.tidy(() => judge(item));
      return fault ? [`${item.id}: ${fault}`] : [];
    } catch (error) {
      return [`${item.id}: ${error.message}`];
    }
  });
}

export const CORPUS_MODES = ["eager", "compiled", "unknown sizes", "called under a tape"];

/** Inputs with no pattern to them, and complex numbers as pairs of real ones. */
export const ramp = (...shape) =>
  tf
    .range(
      shape.reduce((a, b) => a * b),
      { dtype: "float64" },
    )
    .sin()
    .reshape(shape);
export const parts = (z) => [tf.ops.Real(z, { Tout: "float64" }), tf.ops.Imag(z, { Tout: "float64" })];
export const complex = (re, im) => tf.ops.Complex(re, im, { Tout: "complex128" });

/** A scalar that depends unevenly on every float element of some tensors. */
function summary(outputs) {
  const terms = [outputs]
    .flat(3)
    .filter((y) => y && isReal(y))
    .map((y, k) => {
      const flat = y.cast("float64").flatten();
      return flat.mul(tf.range(tf.ops.Size(flat)).cast("float64").add(k).mul(1.7).cos().add(1.2)).sum();
    });
  return tf.ops.AddN(terms);
}

function gradientOf(f) {
  return (...xs) => {
    using tape = new tf.GradientTape();
    tape.watch(xs);
    return tape.gradient(
      tape.record(() => summary(f(...xs))),
      xs,
    );
  };
}

function differences(f, xs, k) {
  const { dtype, shape } = xs[k];
  const step = dtype === "float64" ? 1e-6 : 4e-3;
  const at = (i, delta) =>
    tf.tidy(() => {
      const moved = xs[k].data();
      moved[i] += delta;
      return summary(f(...xs.with(k, tf.tensor(moved, { dtype, shape })))).item();
    });
  return Array.from({ length: xs[k].size }, (_, i) => (at(i, step) - at(i, -step)) / (2 * step));
}

/** Expects `f`'s gradient to agree with central differences, and gives its largest element. */
function expectGradient(f, xs) {
  const tolerance = xs.every((x) => !isReal(x) || x.dtype === "float64") ? 1e-5 : 2e-2;
  const results = [gradientOf(f)(...xs)];
  if (tf.compile) results.push(withUnknownSizes(gradientOf(f), xs));
  let largest = 0;
  xs.forEach((x, k) => {
    if (!isReal(x)) return;
    const want = differences(f, xs, k);
    largest = Math.max(largest, ...want.map(Math.abs));
    for (const result of results) {
      if (result[k]) expect(result[k].shape).toEqual(x.shape);
      const got = result[k]?.data() ?? want.map(() => 0);
      const near = want.map((value, i) =>
        Math.abs(got[i] - value) <= tolerance * (1 + Math.abs(value)) ? value : got[i],
      );
      expect(near).toEqual(want);
    }
  });
  return largest;
}

const declared = [];

function tensorsOf(inputs) {
  const given = typeof inputs === "function" ? inputs() : inputs;
  return given.map((x) => (x instanceof tf.Tensor ? x : tf.tensor(x, { dtype: "float64" })));
}

/** Runs `more` and every gradient that is checked, and gives the ops whose rules gave more than zeros. */
export function rulesThatRan(more) {
  const rules = builtInRules();
  const originals = new Map(rules);
  const ran = new Set();
  const isNonzero = (g) => g && (g.dtype === "variant" || dense(g).data().some(Boolean));
  const counted = (op, rule) => (context) =>
    [...rule(context)].map((lazy, i) => {
      const g = context.wanted[i] && (typeof lazy === "function" ? lazy() : lazy);
      if (isNonzero(g)) ran.add(op);
      return g || null;
    });
  for (const [op, rule] of originals) if (rule) rules.set(op, counted(op, rule));
  try {
    tf.tidy(more);
    corpusFaults(undefined, "eager");
    for (const { inputs, f } of declared) tf.tidy(() => void gradientOf(f)(...tensorsOf(inputs)));
  } finally {
    for (const [op, rule] of originals) rules.set(op, rule);
  }
  return ran;
}

/** Declares a test for each `{ inputs, f, order }`. A key is an op's name, then perhaps a space and a note. */
export function testByDifferences(cases) {
  for (const [name, { inputs, f, order = 1 }] of Object.entries(cases)) {
    declared.push({ inputs, f });
    test(`${name}: the ${order === 2 ? "first and second derivatives agree" : "gradient agrees"} with finite differences`, () => {
      tf.tidy(() => {
        const xs = tensorsOf(inputs);
        expect(expectGradient(f, xs)).toBeGreaterThan(1e-3);
        // Through a sine, so that the second derivative of a linear op is not trivially zero.
        const bent = (...args) =>
          [f(...args)]
            .flat(3)
            .filter(isReal)
            .map((y) => y.sin());
        if (order === 2) expect(expectGradient(gradientOf(bent), xs)).toBeGreaterThan(1e-4);
      });
    });
  }
}
