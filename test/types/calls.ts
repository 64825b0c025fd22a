// Never run: type_check.test.ts has tsc and Deno check it. A marked line that passes is an error to both.
import type { Tensor } from "../../mod.ts";
import * as tf from "../../mod.ts";
import type { Operand } from "../../src/tensor/operand.ts";

type Same<A, B> = [A, B] extends [B, A] ? true : false;
/** `dtype(x).is("int32")` passes only if the dtype is exactly that, neither wider nor narrower. */
declare function dtype<X extends { dtype: string }>(
  x: X,
): { is<D extends string>(...expected: D[] & (Same<D, X["dtype"]> extends true ? unknown : never)): void };

declare const f32: Tensor<"float32">;
declare const f64: Tensor<"float64">;
declare const c64: Tensor<"complex64">;
declare const i32: Tensor<"int32">;
declare const text: Tensor<"string">;
declare const flags: Tensor<"bool">;
declare const handle: Tensor<"resource">;
declare const wide: Tensor;
declare const either: Tensor<"float32" | "string">;
declare const neither: Tensor<"bool" | "string">;
declare const variable: Operand<"float32"> & { trainable: boolean };
declare const count: number;
declare const many: Tensor<"float32">[];
const { ops } = tf;

// Outputs follow inputs.
dtype(ops.MatMul(f32, f32, { transpose_a: true, name: "product" })).is("float32");
dtype(ops.Less(i32, 1)).is("bool");
dtype(ops.AddV2(1, f64)).is("float64");
dtype(ops.AddN([1, f64, wide])).is("float64");
dtype(ops.AddN(many)).is("float32");
dtype(ops.ConcatV2([i32, i32], 0)).is("int32");
dtype(ops.Mul(variable, ops.Neg(ops.Abs(f32)))).is("float32");
// @ts-expect-error: the check itself can fail
dtype(ops.Neg(wide)).is("float32");
// @ts-expect-error: dtypes differ
ops.AddV2(f32, i32);
// @ts-expect-error: dtypes differ within a list
ops.AddN([f32, i32]);
// @ts-expect-error: a dtype that is not allowed
ops.MatMul(text, text);
// @ts-expect-error: a dtype that is not allowed
ops.BitwiseAnd(f32, f32);
// @ts-expect-error: not the fixed dtype
ops.LogicalNot(f32);
// @ts-expect-error: not an index dtype
ops.Sum(f32, f32);
// @ts-expect-error: a list is an array
ops.AddN(f32);
// @ts-expect-error: an input is missing
ops.MatMul(f32);
// @ts-expect-error: attrs are not an input
ops.MatMul(f32, { transpose_a: true });
// @ts-expect-error: no such op
ops.MatMull(f32, f32);

// A wide dtype passes wherever one of its members does.
export const widened: Tensor[] = [f32, text, either, ops.MatMul(wide, wide), ops.DecodePng(wide)];
dtype(ops.MatMul(wide, f32)).is("float32");
dtype(ops.MatMul(f32, either)).is("float32");
// @ts-expect-error: no member is allowed
ops.MatMul(neither, wide);
// @ts-expect-error: no member agrees
ops.AddV2(either, i32);
// @ts-expect-error: widening goes one way
export const narrowed: Tensor<"float32"> = wide;

export function generic<D extends Tensor["dtype"]>(x: Tensor<D>): Tensor<D> {
  return ops.AddV2(ops.Mul(x, x), 1).mul(x).add(2).sum();
}

// JS values.
dtype(ops.AddV2(1, [2, 3])).is("float32");
dtype(ops.AddV2(1n, 2n)).is("int64");
dtype(ops.AddV2(1, 2, { T: "int8" })).is("int8");
dtype(ops.AddV2(new Int16Array(1), 2)).is("int16");
dtype(ops.LeftShift(100, 1)).is("int32");
dtype(ops.Range(0, 5, 1)).is("int32");
dtype(ops.Range(0, 1, 0.25)).is("float32");
dtype(ops.Range(0, count, 1)).is("int32", "float32");
dtype(ops.Identity([["a"]])).is("string");
dtype(ops.Identity(true)).is("bool");
dtype(ops.DecodePng(new Uint8Array(1))).is("uint8");
// @ts-expect-error: strings are not numbers
ops.MatMul("a", "b");
// @ts-expect-error: what an outer call wants does not change an inner one's dtype
f32.add(ops.Neg(1n));
// @ts-expect-error: nor a new tensor's
ops.AddV2(tf.tensor([1]), tf.tensor([1n]));
// @ts-expect-error: not a value
ops.Neg(null);

// Attrs.
dtype(ops.Cast(f32, { DstT: "uint8" })).is("uint8");
dtype(ops.Shape(f32)).is("int32");
dtype(ops.Shape(f32, { out_type: "int64" })).is("int64");
dtype(ops.Placeholder({ dtype: "bool", shape: [null, 3] })).is("bool");
ops.Conv2D(f32, f32, { strides: [1, 1, 1, 1n], padding: "SAME" });
ops.PartitionedCall([f32], { Tout: [], f: "name" });
ops.PartitionedCall([], { Tout: [], f: { name: "name" } });
dtype(ops.PartitionedCall([1, text], { Tout: ["bool", "int8"], f: (x: Tensor) => x })[1]).is("int8");
// @ts-expect-error: the expected type does not stand in for the attr
export const shape: Tensor<"int64"> = ops.Shape(f32);
// @ts-expect-error: unknown attr
ops.MatMul(f32, f32, { transposeA: true });
// @ts-expect-error: wrong kind of attr
ops.MatMul(f32, f32, { transpose_a: 1 });
// @ts-expect-error: an inferred attr must agree
ops.MatMul(f32, f32, { T: "int32" });
// @ts-expect-error: not in the enum
ops.Conv2D(f32, f32, { strides: [1, 1, 1, 1], padding: "same" });
// @ts-expect-error: a required attr is missing
ops.Split(0, f32);
// @ts-expect-error: not an allowed dtype
ops.Shape(f32, { out_type: "float32" });

// Resources.
dtype(ops.ReadVariableOp(variable, { dtype: "float32" })).is("float32");
export const nothing: undefined = ops.AssignVariableOp(handle, f32);
// @ts-expect-error: neither a handle nor a variable
ops.ReadVariableOp(f32, { dtype: "float32" });

// Groups of outputs.
{
  using top = ops.TopKV2(f64, 2);
  const [values, indices] = top;
  dtype(values).is("float64");
  dtype(indices).is("int32");
  dtype(top.values).is("float64");
  dtype(top.indices).is("int32");
  // @ts-expect-error: the output has taken the Array method's place
  top.values();
  // @ts-expect-error: no such output
  top.index;
  using halves = ops.Split(0, i32, { num_split: 2 });
  dtype(halves[1]).is("int32");
  dtype(ops.IdentityN([f32, text, 1n])[2]).is("int64");
}

// tf.call
{
  using top = tf.call("top_k_v2", { input: f32, k: 2 }, { sorted: true });
  const [product] = tf.call("MatMul", [f32, f32]);
  const [parts] = tf.call("split", [0, f32], { num_split: 2 });
  widened.push(top.values, top[1], product, ...parts);
  using _unknown = tf.call(String(count), [[f32, 1]]);
  // @ts-expect-error: no such output
  tf.call("MatMul", [f32, f32]).values.dtype;
}

// Methods and tf.bitwise.
dtype(f32.add(1).matMul(wide).relu().sum(0, { keepDims: true }).slice("1:")).is("float32");
dtype(variable.mul(f32).greater(0).logicalAnd(flags).any()).is("bool");
dtype(c64.abs()).is("float32");
dtype(wide.softmax().argMax(1)).is("int64");
dtype(f32.cast("int8").split([1, 2])[1]).is("int8");
dtype(tf.bitwise.and(i32, 1)).is("int32");
// @ts-expect-error: dtypes differ
f32.add(i32);
// @ts-expect-error: not for strings
text.sqrt();
// @ts-expect-error: not a condition
f32.where(f32, 0);
// @ts-expect-error: not integers
tf.bitwise.xor(f32, f32);

// The library keeps dtypes, and values are read with no cast.
dtype(tf.math.abs(c64)).is("float32");
dtype(tf.math.add(1, f64)).is("float64");
dtype(tf.math.divide(i32, 2)).is("float64");
dtype(tf.math.reduceSum([1, 2], { axis: 0 })).is("float32");
dtype(tf.math.argmax(f32, { outputType: "int32" })).is("int32");
dtype(tf.stack([text, text])).is("string");
dtype(tf.reshape(["a"], [f32.dim(0), -1])).is("string");
dtype(tf.zerosLike(i32)).is("int32");
dtype(tf.oneHot([1], 3)).is("float32");
dtype(tf.linalg.svd(c64)[0]).is("float32");
dtype(
  f32
    .reshape([f32.dim(0), -1])
    .div(f32.dim(1))
    .topK(2).indices,
).is("int32");
tf.zeros([f32.dim(0), 3]);
// @ts-expect-error: strings have no sine
tf.math.sin(text);
// @ts-expect-error: the dtypes differ
tf.math.add(f32, f64);
// @ts-expect-error: a misspelt option
tf.math.reduceSum(f32, { keepDims: true });
export const rows: number[][] = f32.toArray();
export const doubled: number[] = wide.toArray().map((value) => value * 2);
export const corner: number = f32.toArray()[0]![0]!;
export const loss: string = wide.item().toFixed(2);
export const word: string = wide.item();
export const words: string[] = wide.toArray();
export const cast = [wide.item() as bigint, wide.toArray() as boolean[][]];
export const anyDType: Tensor = f32;
// @ts-expect-error: they are numbers
export const notWords: string[] = f32.toArray();
export const mixed = [f32, i32.cast("int64")].map((x) => x.item());
export const product: number = wide.item() * f32.item() + Math.abs(wide.item());
