/** XLA's flags: `c_api_experimental.h`. The setters that have a result give the previous value. */
import { symbols } from "../library.ts";

export const xla = symbols({
  TF_SetXlaAutoJitMode: [["buffer"], "void"],
  TF_GetXlaAutoJitEnabled: [[], "u8"],
  TF_SetXlaMinClusterSize: [["i32"], "void"],
  TF_SetXlaEnableLazyCompilation: [["u8"], "u8"],
  TF_SetTfXlaCpuGlobalJit: [["u8"], "u8"],
  TF_GetXlaConstantFoldingDisabled: [[], "u8"],
  TF_SetXlaConstantFoldingDisabled: [["u8"], "void"],
});
