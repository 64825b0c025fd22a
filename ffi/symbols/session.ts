/** Sessions: part of `c_api.h`. */
import { symbols } from "../library.ts";
import { offThread } from "../off_thread.ts";

/** Feeds, their values and a count; fetches, room for their values and a count; targets and a count. */
const STEP = ["pointer", "pointer", "i32", "pointer", "pointer", "i32", "pointer", "i32"] as const;
const RUN = [["pointer", "pointer", ...STEP, "pointer", "pointer"], "void"] as const;

export const sessions = symbols({
  TF_NewSessionOptions: [[], "pointer"],
  TF_SetTarget: [["pointer", "buffer"], "void"],
  TF_SetConfig: [["pointer", "buffer", "size", "pointer"], "void"],
  TF_DeleteSessionOptions: [["pointer"], "void"],

  TF_NewSession: [["pointer", "pointer", "pointer"], "pointer"],
  TF_CloseSession: [["pointer", "pointer"], "void"],
  TF_DeleteSession: [["pointer", "pointer"], "void"],
  TF_SessionListDevices: [["pointer", "pointer"], "pointer"],
  TF_SessionRun: RUN,

  TF_SessionPRunSetup: [
    ["pointer", "buffer", "i32", "buffer", "i32", "buffer", "i32", "buffer", "pointer"],
    "void",
  ],
  TF_SessionPRun: [["pointer", "pointer", ...STEP, "pointer"], "void"],
  TF_DeletePRunHandle: [["pointer"], "void"],

  TF_TensorMaybeMove: [["pointer"], "pointer"],
});

export const sessionRunOffThread = offThread("TF_SessionRun", RUN);
