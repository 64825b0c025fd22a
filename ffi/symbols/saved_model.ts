/** Loading a SavedModel: part of `c_api.h`. */
import { symbols } from "../library.ts";

export const savedModels = symbols({
  TF_LoadSessionFromSavedModel: [
    ["pointer", "buffer", "buffer", "buffer", "i32", "pointer", "buffer", "pointer"],
    "pointer",
  ],
  TF_GraphGetOpDef: [["pointer", "buffer", "pointer", "pointer"], "void"],
});
