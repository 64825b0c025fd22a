/** Tensors in host memory: `tf_tensor.h` and `tf_tstring.h`. */
import { symbols } from "../library.ts";

export const host = symbols({
  TF_AllocateTensor: [["i32", "buffer", "i32", "size"], "pointer"],
  TF_DeleteTensor: [["pointer"], "void"],
  TF_TensorType: [["pointer"], "i32"],
  TF_NumDims: [["pointer"], "i32"],
  TF_Dim: [["pointer", "i32"], "size"],
  TF_TensorByteSize: [["pointer"], "size"],
  TF_TensorElementCount: [["pointer"], "size"],
  TF_TensorData: [["pointer"], "pointer"],

  TF_StringCopy: [["pointer", "buffer", "size"], "void"],
});
