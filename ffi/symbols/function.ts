/** Functions: `c_api.h` and `eager/c_api.h`. */
import { symbols } from "../library.ts";

export const functions = symbols({
  TF_GraphToFunctionWithControlOutputs: [
    // The graph, the name and whether to append a hash; the nodes; the inputs; the outputs and their names;
    // the control outputs and their names; options, description and status.
    // biome-ignore format: one group of parameters to a line
    [
      "pointer", "buffer", "u8",
      "i32", "buffer",
      "i32", "buffer",
      "i32", "buffer", "buffer",
      "i32", "buffer", "buffer",
      "pointer", "pointer", "pointer",
    ],
    "pointer",
  ],
  TF_FunctionImportFunctionDef: [["buffer", "size", "pointer"], "pointer"],
  TF_FunctionToFunctionDef: [["pointer", "pointer", "pointer"], "void"],
  TF_FunctionSetAttrValueProto: [["pointer", "buffer", "buffer", "size", "pointer"], "void"],
  TF_DeleteFunction: [["pointer"], "void"],
  TF_GraphCopyFunction: [["pointer", "pointer", "pointer", "pointer"], "void"],

  TFE_ContextAddFunction: [["pointer", "pointer", "pointer"], "void"],
  TFE_ContextSetRunEagerOpAsFunction: [["pointer", "u8", "pointer"], "void"],
  TFE_ContextRemoveFunction: [["pointer", "buffer", "pointer"], "void"],
});
