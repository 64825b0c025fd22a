// The Keras models beside the checkout, and Keras's answers for them.
import { expect } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { difference, hasShared, mapValues, readJson, SHARED, tensorFromJson } from "../support/shared.ts";

const FOLDER = join(SHARED, "fixtures/keras");

export const NAMES = hasShared ? readdirSync(FOLDER).filter((name) => !name.includes(".")) : [];

export function fixture(name) {
  const expected = readJson("fixtures/keras", name, "expected.json");
  return { ...expected, path: join(FOLDER, name, expected.file) };
}

/** Where there is only one input, it may have any name. */
export function inputsFor(model, inputs) {
  const names = Object.keys(model.signatures.serving_default.inputs);
  const given = mapValues(inputs, tensorFromJson);
  return names.length === 1 ? { [names[0]]: Object.values(given)[0] } : given;
}

export function expectAnswers(got, outputs, tolerance) {
  const [names, wanted] = [Object.keys(got), Object.keys(outputs)];
  if (wanted.length > 1) expect(names.toSorted()).toEqual(wanted.toSorted());
  const faults = wanted.flatMap((name) => {
    const fault = difference(got[wanted.length > 1 ? name : names[0]], outputs[name], tolerance);
    return fault ? `${name}: ${fault}` : [];
  });
  expect(faults).toEqual([]);
}
