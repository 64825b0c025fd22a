/** Eager execution: `eager/c_api.h` and `eager/c_api_experimental.h`. */
import { symbols } from "../library.ts";

export const eager = symbols({
  TFE_NewContextOptions: [[], "pointer"],
  TFE_ContextOptionsSetConfig: [["pointer", "buffer", "size", "pointer"], "void"],
  TFE_ContextOptionsSetDevicePlacementPolicy: [["pointer", "i32"], "void"],
  TFE_DeleteContextOptions: [["pointer"], "void"],
  TFE_NewContext: [["pointer", "pointer"], "pointer"],
  TFE_ContextListDevices: [["pointer", "pointer"], "pointer"],
  TFE_ContextClearCaches: [["pointer"], "void"],
  TFE_ContextSetThreadLocalDevicePlacementPolicy: [["pointer", "i32"], "void"],
  TFE_ContextSetSoftDevicePlacement: [["pointer", "u8", "pointer"], "void"],
  TFE_ContextStartStep: [["pointer"], "void"],
  TFE_ContextEndStep: [["pointer"], "void"],

  TFE_NewExecutor: [["u8", "u8", "i32"], "pointer"],
  TFE_DeleteExecutor: [["pointer"], "void"],
  TFE_ExecutorWaitForAllPendingNodes: [["pointer", "pointer"], "void"],
  TFE_ExecutorClearError: [["pointer"], "void"],
  TFE_ContextSetExecutorForThread: [["pointer", "pointer"], "void"],

  TFE_AllocateHostTensor: [["pointer", "i32", "buffer", "i32", "pointer"], "pointer"],
  TFE_NewTensorHandle: [["pointer", "pointer"], "pointer"],
  TFE_DeleteTensorHandle: [["pointer"], "void"],
  TFE_TensorHandleDataType: [["pointer"], "i32"],
  TFE_TensorHandleNumDims: [["pointer", "pointer"], "i32"],
  TFE_TensorHandleDim: [["pointer", "i32", "pointer"], "size"],
  TFE_TensorHandleNumElements: [["pointer", "pointer"], "size"],
  TFE_TensorHandleBackingDeviceName: [["pointer", "pointer"], "pointer"],
  TFE_TensorHandleResolve: [["pointer", "pointer"], "pointer"],
  TFE_TensorHandleCopyToDevice: [["pointer", "pointer", "buffer", "pointer"], "pointer"],

  TFE_NewOp: [["pointer", "buffer", "pointer"], "pointer"],
  TFE_DeleteOp: [["pointer"], "void"],
  TFE_OpReset: [["pointer", "buffer", "buffer", "pointer"], "void"],
  TFE_OpSetAttrValueProto: [["pointer", "buffer", "buffer", "size", "pointer"], "void"],
  TFE_OpAddInput: [["pointer", "pointer", "pointer"], "void"],
  TFE_OpGetFlatInputCount: [["pointer", "pointer"], "i32"],
  TFE_Execute: [["pointer", "pointer", "pointer", "pointer"], "void"],
});
