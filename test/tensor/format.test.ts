import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { runScript } from "../support/process.ts";
import { expectError } from "../support/shared.ts";

test("console.log shows dtype, shape and elements", () => {
  const { stdout, stderr } = runScript(`
    console.log(tf.tensor([[1, 20], [0.1, 4]]));
    console.log({ x: tf.tensor(7n) });
    console.log(tf.ops.TopKV2([3, 9], 1));
    console.log(tf.ops);`);
  expect(stderr).toBe("");
  expect(stdout).toContain("Tensor float32 [2, 2]\n[[  1,  20],\n [0.1,   4]]\n");
  expect(stdout).toContain("x: Tensor int64 [] 7");
  expect(stdout).toContain("Tensor int32 [1] [1]");
  expect(stdout).toMatch(/tf\.ops \{ \d+ ops/);
});

test("special values keep their signs", () => {
  expect(`${tf.tensor([-0, NaN, -Infinity])}`).toBe("Tensor float32 [3] [-0, NaN, -Infinity]");
  expect(
    `${tf.tensor([
      { re: 1, im: -0 },
      { re: 0.1, im: 2 },
    ])}`,
  ).toBe("Tensor complex64 [2] [1-0i, 0.1+2i]");
});

test("a large tensor shows only its ends", () => {
  expect(`${tf.ops.Range(0, 1000, 1)}`).toBe("Tensor int32 [1000] [0, 1, 2, ..., 997, 998, 999]");
  expect(`${tf.ops.Fill(new Array(18).fill(2), 1)}`.length).toBeLessThan(100_000);
});

test("strings cannot drive the terminal", () => {
  expect(`${tf.tensor(["\x1b[2J\x9b", Uint8Array.of(255)], { dtype: "string" })}`).toBe(
    'Tensor string [2] ["\\u001b[2J\\u009b", <1 bytes>]',
  );
});

test("a disposed tensor prints, but cannot be read", () => {
  const x = tf.tensor(1);
  x.dispose();
  expect(`${x}`).toBe("Tensor float32 (disposed)");
  expectError(() => x.item(), "FAILED_PRECONDITION", /disposed/);
});
