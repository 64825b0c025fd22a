/** Eager execution off the JS thread, and cancelling it: `eager/c_api.h` and `eager/c_api_experimental.h`. */
import { symbols } from "../library.ts";
import { offThread } from "../off_thread.ts";

export const executeOffThread = offThread("TFE_Execute", [
  ["pointer", "pointer", "pointer", "pointer"],
  "void",
]);

export const cancellation = symbols({
  TFE_NewCancellationManager: [[], "pointer"],
  TFE_CancellationManagerStartCancel: [["pointer"], "void"],
  TFE_DeleteCancellationManager: [["pointer"], "void"],
  TFE_OpSetCancellationManager: [["pointer", "pointer", "pointer"], "void"],
});
