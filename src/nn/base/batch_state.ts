/** Variables that hold something for each example of a batch, from one call of a layer to the next. */
import { cannot } from "../../../ffi/error.ts";
import type { DType } from "../../../meta/dtypes.ts";
import { showShape } from "../../../meta/show.ts";
import { ensure } from "../../library/composite/checks.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { Variable } from "../../variable/variable.ts";
import { staticSize } from "./inputs.ts";

export const batchStates: WeakSet<Variable> = new WeakSet();

/** Made at once, even while a function is traced. */
export function zeroVariable(name: string, dtype: DType, shape: readonly number[]): Variable {
  if (shape.includes(-1))
    throw cannot(
      `make a ${name}`,
      `its ${name} would have the shape ${showShape(shape)}, and at the first call all its sizes must be known`,
    );
  const zeros = () => raw.Cast(raw.Fill(shape, 0, { T: "float32" }), { DstT: dtype });
  const variable = eagerly(() => new Variable(zeros, { name, trainable: false }));
  batchStates.add(variable);
  return variable;
}

/** Refuses an `x` whose batch is not that of the variable. Call it inside a `tidy`. */
export function checkBatch(x: Tensor, { name, shape: [batch] }: Variable): void {
  if (staticSize(x, 0) !== batch)
    ensure(
      raw.Equal(raw.Shape(x).slice("0"), batch),
      `its ${name} is for batches of ${batch}, as at its first call`,
    );
}
