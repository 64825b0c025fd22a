/** Collectives between processes: `c_api_experimental.h`. */
import { symbols } from "../library.ts";

export const collectives = symbols({
  TFE_EnableCollectiveOps: [["pointer", "buffer", "size", "pointer"], "void"],
});
