/** Following and changing the edges and attrs of finished nodes, and adding gradients: `c_api.h`. */
import { symbols } from "../library.ts";

export const edits = symbols({
  TF_OperationInputType: [["pointer", "i32"], "i32"],
  TF_OperationOutputNumConsumers: [["pointer", "i32"], "i32"],
  TF_OperationOutputConsumers: [["pointer", "i32", "buffer", "i32"], "i32"],
  TF_OperationNumControlInputs: [["pointer"], "i32"],
  TF_OperationGetControlInputs: [["pointer", "buffer", "i32"], "i32"],
  TF_OperationNumControlOutputs: [["pointer"], "i32"],
  TF_OperationGetControlOutputs: [["pointer", "buffer", "i32"], "i32"],
  TF_GraphGetOpDef: [["pointer", "buffer", "pointer", "pointer"], "void"],

  TF_UpdateEdge: [["pointer", "pointer", "i32", "pointer", "i32", "pointer"], "void"],
  TF_SetAttr: [["pointer", "pointer", "buffer", "pointer", "pointer"], "void"],
  TF_ClearAttr: [["pointer", "pointer", "buffer", "pointer"], "void"],
  TF_AddOperationControlInput: [["pointer", "pointer", "pointer"], "void"],
  TF_RemoveAllControlInputs: [["pointer", "pointer"], "void"],
  TF_SetRequestedDevice: [["pointer", "pointer", "buffer"], "void"],

  TF_AddGradientsWithPrefix: [
    ["pointer", "buffer", "buffer", "i32", "buffer", "i32", "buffer", "pointer", "buffer"],
    "void",
  ],
});
