// libtensorflow through the runtime's own FFI and nothing else: the floor for this package.
const [P, B, I, S] = ["pointer", "buffer", "i32", "usize"];
const SYMBOLS = {
  TF_NewStatus: [[], P],
  TF_GetCode: [[P], I],
  TF_GetAllOpList: [[], P],
  TF_AllocateTensor: [[I, B, I, S], P],
  TFE_NewContextOptions: [[], P],
  TFE_NewContext: [[P, P], P],
  TFE_NewTensorHandle: [[P, P], P],
  TFE_DeleteTensorHandle: [[P], "void"],
  TFE_NewOp: [[P, B, P], P],
  TFE_OpReset: [[P, B, P, P], "void"],
  TFE_OpAddInput: [[P, P, P], "void"],
  TFE_Execute: [[P, B, B, P], "void"],
};

const declare = (describe) =>
  Object.fromEntries(Object.entries(SYMBOLS).map(([name, signature]) => [name, describe(...signature)]));
const path = process.env.LIBTENSORFLOW_PATH;
const isDeno = "Deno" in globalThis;

export const { symbols: c } = isDeno
  ? Deno.dlopen(
      path,
      declare((parameters, result) => ({ parameters, result })),
    )
  : process.getBuiltinModule("bun:ffi").dlopen(
      path,
      declare((args, returns) => ({ args, returns })),
    );
const toPointer = isDeno ? Deno.UnsafePointer.create : Number;

/** Gives a function that runs AddV2 on four floats and frees the result. */
export function prepareAdd() {
  const status = c.TF_NewStatus();
  const context = c.TFE_NewContext(c.TFE_NewContextOptions(), status);
  const x = c.TFE_NewTensorHandle(c.TF_AllocateTensor(1, BigInt64Array.of(4n), 1, 16n), status);
  const name = new TextEncoder().encode("AddV2\0");
  const op = c.TFE_NewOp(context, name, status);
  const [result, count] = [new BigUint64Array(new ArrayBuffer(8)), new Int32Array(new ArrayBuffer(4))];
  return () => {
    c.TFE_OpReset(op, name, null, status);
    c.TFE_OpAddInput(op, x, status);
    c.TFE_OpAddInput(op, x, status);
    count[0] = 1;
    c.TFE_Execute(op, result, count, status);
    if (c.TF_GetCode(status) !== 0) throw new Error("AddV2 failed");
    c.TFE_DeleteTensorHandle(toPointer(result[0]));
  };
}
