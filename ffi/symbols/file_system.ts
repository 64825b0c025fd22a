/** Files and folders: `env.h`, and the plug-in loader of `c_api.h`. Neither can read, glob or rename. */
import { symbols } from "../library.ts";

export const files = symbols({
  TF_FileStat: [["buffer", "buffer", "pointer"], "void"],
  TF_CreateDir: [["buffer", "pointer"], "void"],
  TF_DeleteDir: [["buffer", "pointer"], "void"],
  TF_DeleteFile: [["buffer", "pointer"], "void"],
  TF_GetChildren: [["buffer", "pointer"], "pointer"],
  TF_StringStreamNext: [["pointer", "buffer"], "u8"],
  TF_StringStreamDone: [["pointer"], "void"],
  TF_NewWritableFile: [["buffer", "buffer", "pointer"], "void"],
  TF_AppendWritableFile: [["pointer", "buffer", "size", "pointer"], "void"],
  TF_CloseWritableFile: [["pointer", "pointer"], "void"],
  TF_RegisterFilesystemPlugin: [["buffer", "pointer"], "void"],
});
