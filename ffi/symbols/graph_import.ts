/** Importing a GraphDef, and the versions and functions that come with one: `c_api.h`. */
import { symbols } from "../library.ts";
import { offThread } from "../off_thread.ts";

export const importGraphOffThread = offThread("TF_GraphImportGraphDef", [
  ["pointer", "pointer", "pointer", "pointer"],
  "void",
]);

export const imports = symbols({
  TF_NewImportGraphDefOptions: [[], "pointer"],
  TF_DeleteImportGraphDefOptions: [["pointer"], "void"],
  TF_ImportGraphDefOptionsSetPrefix: [["pointer", "buffer"], "void"],
  TF_ImportGraphDefOptionsSetDefaultDevice: [["pointer", "buffer"], "void"],
  TF_ImportGraphDefOptionsSetUniquifyNames: [["pointer", "u8"], "void"],
  TF_ImportGraphDefOptionsSetUniquifyPrefix: [["pointer", "u8"], "void"],
  TF_ImportGraphDefOptionsAddInputMapping: [["pointer", "buffer", "i32", "pointer", "i32"], "void"],
  TF_ImportGraphDefOptionsRemapControlDependency: [["pointer", "buffer", "pointer"], "void"],
  TF_ImportGraphDefOptionsAddControlDependency: [["pointer", "pointer"], "void"],
  TF_ImportGraphDefOptionsAddReturnOutput: [["pointer", "buffer", "i32"], "void"],
  TF_ImportGraphDefOptionsAddReturnOperation: [["pointer", "buffer"], "void"],
  TF_GraphImportGraphDefWithResults: [["pointer", "pointer", "pointer", "pointer"], "pointer"],
  TF_ImportGraphDefResultsReturnOutputs: [["pointer", "buffer", "buffer"], "void"],
  TF_ImportGraphDefResultsReturnOperations: [["pointer", "buffer", "buffer"], "void"],
  TF_DeleteImportGraphDefResults: [["pointer"], "void"],

  TF_GraphVersions: [["pointer", "pointer", "pointer"], "void"],
  TF_GraphNumFunctions: [["pointer"], "i32"],
  TF_GraphGetFunctions: [["pointer", "buffer", "i32", "pointer"], "i32"],
  TF_GraphRemoveFunction: [["pointer", "buffer", "pointer"], "void"],
});
