import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

function queued(body) {
  tf.setAsyncExecution(true);
  try {
    tf.tidy(body);
  } finally {
    tf.setAsyncExecution(false);
  }
}

const failLater = () => tf.ops.StringToNumber("oops");
const sum = () => tf.ops.AddV2(1, 2).item();

test("queued ops run in order, and outlive their inputs", () =>
  queued(() => {
    let x = tf.tensor([0, 0]);
    for (let i = 0; i < 200; i++) {
      using previous = x;
      x = previous.add([1, 2]);
    }
    expect([x.shape, tf.copyToDevice(x, "CPU:0").toArray()]).toEqual([[2], [200, 400]]);
  }));

const surfaces = {
  sync: () => tf.sync(),
  "a read": (bad) => bad.toArray(),
  "a copy": (bad) => tf.copyToDevice(bad, "CPU:0").item(),
  "a later op": () => {
    for (let i = 0; i < 100; i++) tf.ops.AddV2(1, 2);
  },
  "turning it off": () => tf.setAsyncExecution(false),
};
for (const [name, surface] of Object.entries(surfaces)) {
  test(`a failure surfaces once at ${name}, and then ops work`, () =>
    queued(() => {
      const bad = failLater();
      expectError(() => surface(bad), "INVALID_ARGUMENT", /oops/);
      expect(sum()).toBe(3);
      tf.sync();
      expectError(() => bad.item(), "INVALID_ARGUMENT", /oops/);
    }));
}

test("neither an old failure nor clearing the caches hides a new failure", () =>
  queued(() => {
    const old = failLater();
    expectError(tf.sync, "INVALID_ARGUMENT", /oops/);
    tf.ops.StringToNumber("fresh");
    expectError(() => old.item(), "INVALID_ARGUMENT", /oops/);
    tf.clearCaches();
    expectError(tf.sync, "INVALID_ARGUMENT", /fresh/);
  }));

test("an op follows the mode in force, whichever it first ran in", () => {
  expectError(failLater, "INVALID_ARGUMENT", /Cannot run StringToNumber/);
  queued(() => {
    failLater();
    expectError(tf.sync, "INVALID_ARGUMENT", /oops/);
  });
  expectError(failLater, "INVALID_ARGUMENT", /Cannot run StringToNumber/);
});

test("it takes only a boolean", () => {
  expectError(() => tf.setAsyncExecution("no"), "INVALID_ARGUMENT", /true, false/);
});
