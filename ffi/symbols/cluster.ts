/** Servers and clusters: `c_api.h` and `eager/c_api.h`. Deleting a started server aborts, so that is not here. */
import { symbols } from "../library.ts";

export const cluster = symbols({
  TF_NewServer: [["buffer", "size", "pointer"], "pointer"],
  TF_ServerStart: [["pointer", "pointer"], "void"],
  TF_Reset: [["pointer", "buffer", "i32", "pointer"], "void"],
  TFE_ContextSetServerDef: [["pointer", "i32", "buffer", "size", "pointer"], "void"],
});
