/** Building and reading graphs: `c_api.h`. A `TF_Output` passed by value is a pointer and an int here. */
import { symbols } from "../library.ts";

export const graphs = symbols({
  TF_NewGraph: [[], "pointer"],
  TF_DeleteGraph: [["pointer"], "void"],
  TF_GraphOperationByName: [["pointer", "buffer"], "pointer"],
  TF_GraphNextOperation: [["pointer", "buffer"], "pointer"],
  TF_GraphGetTensorNumDims: [["pointer", "pointer", "i32", "pointer"], "i32"],
  TF_GraphGetTensorShape: [["pointer", "pointer", "i32", "buffer", "i32", "pointer"], "void"],
  TF_GraphSetTensorShape: [["pointer", "pointer", "i32", "buffer", "i32", "pointer"], "void"],
  TF_GetHandleShapeAndType: [["pointer", "pointer", "i32"], "pointer"],
  TF_SetHandleShapeAndType: [["pointer", "pointer", "i32", "buffer", "size", "pointer"], "void"],
  TF_TryEvaluateConstant: [["pointer", "pointer", "i32", "buffer", "pointer"], "u8"],
  TF_GraphToGraphDef: [["pointer", "pointer", "pointer"], "void"],

  TF_NewOperation: [["pointer", "buffer", "buffer"], "pointer"],
  TF_SetDevice: [["pointer", "buffer"], "void"],
  TF_AddInput: [["pointer", "pointer", "i32"], "void"],
  TF_AddInputList: [["pointer", "buffer", "i32"], "void"],
  TF_AddControlInput: [["pointer", "pointer"], "void"],
  TF_ColocateWith: [["pointer", "pointer"], "void"],
  TF_SetAttrValueProto: [["pointer", "buffer", "buffer", "size", "pointer"], "void"],
  TF_FinishOperation: [["pointer", "pointer"], "pointer"],

  TF_OperationName: [["pointer"], "pointer"],
  TF_OperationOpType: [["pointer"], "pointer"],
  TF_OperationDevice: [["pointer"], "pointer"],
  TF_OperationNumOutputs: [["pointer"], "i32"],
  TF_OperationOutputType: [["pointer", "i32"], "i32"],
  TF_OperationNumInputs: [["pointer"], "i32"],
  TF_OperationAllInputs: [["pointer", "buffer", "i32"], "void"],
  TF_OperationToNodeDef: [["pointer", "pointer", "pointer"], "void"],
});
