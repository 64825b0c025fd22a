import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { reportOf } from "../support/report.ts";
import { expectError } from "../support/shared.ts";

test("devices lists the CPU", () => {
  expect(tf.devices()[0]).toEqual({
    name: "/job:localhost/replica:0/task:0/device:CPU:0",
    type: "CPU",
    memory: expect.any(Number),
  });
});

test("scopes nest, end on a throw, and copies go where they are told", () => {
  const seen = reportOf(`
    tf.configure({ cpuDevices: 3 });
    const x = tf.tensor([1, 2]);
    const where = () => x.add(1).device.slice(-5);
    const nested = tf.withDevice("cpu:1", () => [
      where(), tf.withDevice("/device:CPU:2", where), tf.withDevice("/job:localhost", where), tf.withDevice("", where), where(),
    ]);
    failure(() => tf.withDevice("CPU:2", () => { throw new Error(); }));
    const copies = [x, [1, 2]].map((value) => tf.copyToDevice(value, "CPU:2"));
    report([nested, where(), copies.map((copy) => [copy.device.slice(-5), copy.toArray()])]);`);
  expect(seen).toEqual([
    ["CPU:1", "CPU:2", "CPU:1", "CPU:0", "CPU:1"],
    "CPU:0",
    [
      ["CPU:2", [1, 2]],
      ["CPU:2", [1, 2]],
    ],
  ]);
});

test("a device that is misspelt or absent is an error, after which ops still run", () => {
  using x = tf.tensor(1);
  for (const name of ["CPU:x", "a b", 3])
    expectError(() => tf.withDevice(name, () => 1), "INVALID_ARGUMENT", /looks like/);
  expectError(() => tf.withDevice("CPU:99", () => x.add(1)), "INVALID_ARGUMENT", /CPU:99/);
  expectError(() => tf.copyToDevice(x, "CPU:99"), "INVALID_ARGUMENT", /CPU:99/);
  expectError(() => tf.copyToDevice(x, ""), "INVALID_ARGUMENT", /name a device/);
  expectError(() => tf.withDevice("CPU:0", async () => {}), "INVALID_ARGUMENT", /async/);
  expect(tf.tidy(() => x.add(1).item())).toBe(2);
});

test("the placement policy decides on copies, and soft placement on absent devices", () => {
  const [explicit, copied, silent, soft] = reportOf(`
    tf.configure({ cpuDevices: 2 });
    const x = tf.tensor([1, 2]);
    const neg = (value, device) => tf.withDevice(device, () => tf.ops.Neg(value).toArray());
    tf.setPlacementPolicy("explicit");
    const seen = [failure(() => neg(x, "CPU:1")), neg(tf.copyToDevice(x, "CPU:1"), "CPU:1")];
    tf.setPlacementPolicy("silent", { soft: true });
    report([...seen, neg(x, "CPU:1"), neg(x, "GPU:99")]);`);
  expect(explicit).toMatch(/^INVALID_ARGUMENT.*conflicting devices/);
  for (const value of [copied, silent, soft]) expect(value).toEqual([-1, -2]);
  expectError(() => tf.setPlacementPolicy("loud"), "INVALID_ARGUMENT", /"explicit"/);
  expectError(() => tf.setPlacementPolicy("silent", { soft: "no" }), "INVALID_ARGUMENT", /soft/);
});
