/** The graphs that eager functions run: `eager/c_api.h` and `c_api_experimental.h`. */
import { symbols } from "../library.ts";

export const collection = symbols({
  TFE_ContextEnableGraphCollection: [["pointer"], "void"],
  TFE_ContextDisableGraphCollection: [["pointer"], "void"],
  TFE_ContextExportRunMetadata: [["pointer", "pointer", "pointer"], "void"],
  TFE_ContextGetFunctionDef: [["pointer", "buffer", "pointer", "pointer"], "void"],
  TFE_ContextHasFunction: [["pointer", "buffer"], "u8"],
});
