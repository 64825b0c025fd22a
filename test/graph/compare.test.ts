import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";

const constant = (name, value = "float_val: 1") =>
  `node { name: "${name}" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
    attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape {} ${value} } } } }`;
const unary = (op, rest) =>
  `node { name: "y" op: "${op}" attr { key: "T" value { type: DT_FLOAT } } ${rest} }`;
const [a, b] = [constant("a"), constant("b")];

function difference(ours, theirs) {
  using one = tf.Graph.from(new TextEncoder().encode(ours));
  using other = tf.Graph.from(new TextEncoder().encode(theirs));
  return one.difference(other);
}

test("the order of nodes and the encoding of a tensor do not count", () => {
  expect(difference(a + b, b + a)).toBeUndefined();
  expect(difference(a, constant("a", 'tensor_content: "\\000\\000\\200?"'))).toBeUndefined();
});

test("the first difference is named", () => {
  const against = (y) => difference(a + b + unary("Neg", 'input: "a"'), a + b + y);
  expect(against("")).toBe('node "y" is only in this graph');
  expect(against(unary("Abs", 'input: "a"'))).toBe(
    'node "y": its op is "Neg" in this graph, and "Abs" in the other',
  );
  expect(against(unary("Neg", 'input: "b"'))).toMatch(/input 0 is "a".*"b"/);
  expect(against(unary("Neg", 'input: "a" input: "^b"'))).toMatch(/control inputs is \[\].*\["b"\]/);
  expect(against(unary("Neg", 'input: "a" device: "/device:CPU:0"'))).toMatch(/device.*CPU:0/);
  expect(difference(a, constant("a", "float_val: 2"))).toMatch(/attr "value".*float_val: 1.*float_val: 2/);
});

test("functions count", () => {
  const library = (body) => `${a} library { function { signature { name: "f" } ${body} } }`;
  expect(difference(a, library(""))).toBe('function "f" is only in the other graph');
  expect(difference(library(b.replace("node", "node_def")), library(""))).toBe(
    'function "f": node "b" is only in this graph',
  );
});
