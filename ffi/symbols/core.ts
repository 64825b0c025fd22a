/** Statuses, buffers, devices and the registry: `tf_status.h`, `tf_buffer.h` and part of `c_api.h`. */
import { symbols } from "../library.ts";

export const core = symbols({
  TF_Version: [[], "pointer"],

  TF_NewStatus: [[], "pointer"],
  TF_DeleteStatus: [["pointer"], "void"],
  TF_SetStatus: [["pointer", "i32", "buffer"], "void"],
  TF_GetCode: [["pointer"], "i32"],
  TF_Message: [["pointer"], "pointer"],

  TF_NewBuffer: [[], "pointer"],
  TF_NewBufferFromString: [["buffer", "size"], "pointer"],
  TF_DeleteBuffer: [["pointer"], "void"],

  TF_DeleteDeviceList: [["pointer"], "void"],
  TF_DeviceListCount: [["pointer"], "i32"],
  TF_DeviceListName: [["pointer", "i32", "pointer"], "pointer"],
  TF_DeviceListType: [["pointer", "i32", "pointer"], "pointer"],
  TF_DeviceListMemoryBytes: [["pointer", "i32", "pointer"], "size"],

  TF_GetAllOpList: [[], "pointer"],
  TF_LoadLibrary: [["buffer", "pointer"], "pointer"],
  TF_DeleteLibraryHandle: [["pointer"], "void"],
  TF_GetRegisteredKernelsForOp: [["buffer", "pointer"], "pointer"],
});
