/** Lets a graph hold an op that a later GraphDef version removed, such as `TensorArrayV2`. */

import { withBuffer } from "../../ffi/buffer.ts";
import { checked } from "../../ffi/status.ts";
import { imports } from "../../ffi/symbols/graph_import.ts";
import type { OpDef } from "../../meta/op_def.ts";
import { WireWriter } from "../../meta/wire.ts";
import { GraphDef, VersionDef } from "./fields.ts";
import type { GraphState } from "./graph_state.ts";

/** Before this version, a placeholder of shape `[]` took any shape. */
const OLDEST_SAFE_VERSION = 22;

/** Importing a GraphDef lowers the graph's producer version to its own, even if it has no nodes. */
export function admitRemovedOp(state: GraphState, { name, deprecation }: OpDef): void {
  if (!deprecation || deprecation.version <= OLDEST_SAFE_VERSION || state.traceName !== undefined) return;
  const empty = new WireWriter()
    .bytes(GraphDef.versions, new WireWriter().int(VersionDef.producer, deprecation.version - 1))
    .finish();
  const options = imports.TF_NewImportGraphDefOptions();
  try {
    const results = withBuffer(empty, (buffer) =>
      checked(`add ${name}`, (status) =>
        imports.TF_GraphImportGraphDefWithResults(state.pointer, buffer, options, status),
      ),
    );
    imports.TF_DeleteImportGraphDefResults(results);
  } finally {
    imports.TF_DeleteImportGraphDefOptions(options);
  }
}
