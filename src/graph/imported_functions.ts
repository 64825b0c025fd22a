/** The functions that reached a graph in a GraphDef, of which only C knows until they are asked for. */
import { fillBuffer } from "../../ffi/buffer.ts";
import { cString, Slots } from "../../ffi/memory.ts";
import { checked } from "../../ffi/status.ts";
import { functions } from "../../ffi/symbols/function.ts";
import { imports } from "../../ffi/symbols/graph_import.ts";
import { decode, type Messages } from "../../meta/protos/mod.ts";
import { type GraphFunction, importFunction, nativeOf } from "./graph_function.ts";
import type { GraphState } from "./graph_state.ts";

interface Definition {
  readonly bytes: Uint8Array;
  readonly def: Messages["FunctionDef"];
}

function libraryOf(state: GraphState): Map<string, Definition> {
  const count = imports.TF_GraphNumFunctions(state.pointer);
  const slots = new Slots(count);
  checked("read the graph's functions", (status) =>
    imports.TF_GraphGetFunctions(state.pointer, slots.bytes, count, status),
  );
  const pointers = Array.from({ length: count }, (_, i) => slots.pointer(i));
  try {
    return new Map(
      pointers.map((pointer) => {
        const bytes = fillBuffer((buffer) =>
          checked("serialize a function", (status) =>
            functions.TF_FunctionToFunctionDef(pointer, buffer, status),
          ),
        );
        const def = decode("FunctionDef", bytes);
        return [def.signature?.name ?? "", { bytes, def }];
      }),
    );
  } finally {
    for (const pointer of pointers) functions.TF_DeleteFunction(pointer);
  }
}

/** The ops and functions that a function's nodes name. */
function namesIn(def: Messages["FunctionDef"]): string[] {
  const inAttrs = (attrs: Record<string, Messages["AttrValue"]>): string[] =>
    Object.values(attrs)
      .flatMap(({ func, list }) => (func ? [func] : (list?.func ?? [])))
      .flatMap(({ name, attr }) => [name, ...inAttrs(attr)]);
  return def.node_def.flatMap((node) => [node.op, ...inAttrs(node.attr)]);
}

/** Every function of the graph, by name. Each is the caller's to dispose. */
export function functionsOf(state: GraphState): GraphFunction[] {
  const library = libraryOf(state);
  const made = new Map<string, GraphFunction | undefined>();
  const make = (name: string): GraphFunction[] => {
    const found = library.get(name);
    if (found && !made.has(name)) {
      made.set(name, undefined); // A function may call itself.
      made.set(
        name,
        importFunction(
          found.bytes,
          [...new Set(namesIn(found.def))].flatMap(make).map(nativeOf),
          `copy the function ${name}`,
        ),
      );
    }
    const fn = made.get(name);
    return fn ? [fn] : [];
  };
  return [...library.keys()].sort().flatMap(make);
}

/** Makes the graph hold its imported functions, so that a function made from it takes them along. */
export function holdImportedFunctions(state: GraphState): void {
  if (imports.TF_GraphNumFunctions(state.pointer) === state.functions.size) return;
  for (const fn of functionsOf(state)) {
    if (!state.functions.has(fn.name)) state.holdFunction(nativeOf(fn));
    fn.dispose();
  }
}

/** Runs an import. When one fails, C takes back its nodes but leaves its functions. */
export function undoingFunctions<T>(state: GraphState, attempt: () => T): T {
  holdImportedFunctions(state);
  try {
    return attempt();
  } catch (error) {
    for (const name of libraryOf(state).keys()) {
      if (state.functions.has(name)) continue;
      checked(`remove the function ${name}`, (status) =>
        imports.TF_GraphRemoveFunction(state.pointer, cString(name), status),
      );
    }
    throw error;
  }
}
