import { cannot } from "../../ffi/error.ts";
import { takeFailure } from "../../ffi/status.ts";
import { core } from "../../ffi/symbols/core.ts";
import { importGraphOffThread, imports } from "../../ffi/symbols/graph_import.ts";
import { readGraphDef } from "./graph_def.ts";
import type { GraphState } from "./graph_state.ts";

/** Imports a GraphDef from `encodeGuarded` into an empty graph, which nothing may use or dispose meanwhile. */
export async function importOffThread(state: GraphState, bytes: Uint8Array): Promise<void> {
  const { nodes, attempt } = readGraphDef(bytes);
  const buffer = core.TF_NewBufferFromString(bytes, bytes.length);
  const [settings, status] = [imports.TF_NewImportGraphDefOptions(), core.TF_NewStatus()];
  try {
    await importGraphOffThread(() => [state.pointer, buffer, settings, status]).result;
    const failure = takeFailure(status);
    if (failure) throw cannot(attempt, failure.message, { code: failure.code });
    state.grow(bytes.length, nodes.length);
  } finally {
    core.TF_DeleteStatus(status);
    imports.TF_DeleteImportGraphDefOptions(settings);
    core.TF_DeleteBuffer(buffer);
  }
}
