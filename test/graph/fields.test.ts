import { expect, test } from "bun:test";
import { descriptors } from "../../meta/protos/schema.ts";
import * as messages from "../../src/graph/fields.ts";

test("the field numbers that graphs use are those of TensorFlow's messages", () => {
  const described = Object.entries(messages).filter(([name]) => descriptors().has(name));
  expect(described.length).toBeGreaterThanOrEqual(9);
  for (const [name, numbers] of described) {
    const { fields } = descriptors().get(name);
    const real = Object.keys(numbers).map((field) => [field, fields[field].id]);
    expect({ ...numbers }).toEqual(Object.fromEntries(real));
  }
});
