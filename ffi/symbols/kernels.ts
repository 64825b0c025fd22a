/** ApiDefs, from `c_api.h`. */
import { symbols } from "../library.ts";

export const apiDefs = symbols({
  TF_NewApiDefMap: [["pointer", "pointer"], "pointer"],
  TF_DeleteApiDefMap: [["pointer"], "void"],
  TF_ApiDefMapPut: [["pointer", "buffer", "size", "pointer"], "void"],
  TF_ApiDefMapGet: [["pointer", "buffer", "size", "pointer"], "pointer"],
});
