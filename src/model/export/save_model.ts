/** Writing a SavedModel. */

import { copyFileSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { invalid } from "../../../ffi/error.ts";
import { encode } from "../../../meta/protos/mod.ts";
import { show } from "../../../meta/show.ts";
import { writeFileAtomic } from "../../base/atomic.ts";
import { fileError } from "../../base/file_errors.ts";
import { checkOptions } from "../../base/options.ts";
import { localPath } from "../../base/paths.ts";
import type { TensorSpec } from "../../function/signature.ts";
import { writeCheckpoint } from "../../io/checkpoint/writer.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import { tensor } from "../../tensor/create.ts";
import { tidy } from "../../tensor/scope.ts";
import { isRecord } from "../../tensor/structure.ts";
import { Tensor } from "../../tensor/tensor.ts";
import { type HasVariables, hasVariables } from "../../variable/stateful.ts";
import { Variable } from "../../variable/variable.ts";
import { Model, type ModelInputs } from "../model.ts";
import { originOf } from "../origins.ts";
import { asset } from "./asset.ts";
import { Contents } from "./contents.ts";
import { ObjectGraph } from "./object_graph.ts";
import { replaceFolder } from "./replace_folder.ts";
import { ServingGraph } from "./serving_graph.ts";
import type { SignatureSpec } from "./signatures.ts";

/** A Variable, a Module or a loaded Model, or an array or object of these. */
export type SavedVariables =
  Variable | HasVariables | readonly SavedVariables[] | { readonly [name: string]: SavedVariables };

/** What `saveModel` writes. */
export interface SaveModelOptions<Signatures = Record<string, Record<string, TensorSpec>>> {
  /** By name. Loaders take `serving_default` unless told otherwise. */
  signatures: { readonly [Name in keyof Signatures]: SignatureSpec<Signatures[Name]> };
  /** Names the variables by their paths in this, and saves them even if no signature uses them. */
  variables?: SavedVariables;
  /** Files to copy into the model even if no signature uses them: paths, or tensors from `asset`. */
  assets?: readonly (string | URL | Tensor)[];
}

const ATTEMPT = "save a model";
const OBJECT_GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH";

/**
 * Writes a SavedModel that Python, TensorFlow Serving and `loadModel` load. The variables, constants,
 * assets and tables that the signatures use are saved with them. A model in `folder` is replaced only once the
 * new one is complete. A loaded model, of any format, is saved with all its signatures.
 *
 * @example
 * ```ts
 * using w = new tf.Variable([[1], [2]], { name: "w" });
 * tf.saveModel("linear", {
 *   signatures: {
 *     serving_default: {
 *       fn: ({ x }) => ({ y: tf.ops.MatMul(x, w) }),
 *       inputs: { x: { dtype: "float32", shape: [null, 2] } },
 *     },
 *   },
 * });
 * ```
 */
export function saveModel<Signatures>(
  folder: string | URL,
  what: SaveModelOptions<Signatures> | Model,
): void {
  const path = resolve(localPath(folder, ATTEMPT));
  const options = what instanceof Model ? wholeOf(what) : what;
  checkOptions(ATTEMPT, options, ["signatures", "variables", "assets"]);
  const { signatures, variables = [], assets = [] } = options as SaveModelOptions;
  if (!isRecord(signatures) || Object.keys(signatures).length === 0) {
    throw invalid(
      `Cannot ${ATTEMPT}: signatures must be such as { serving_default: { fn, inputs } }, not ${show(signatures)}`,
    );
  }
  if (!Array.isArray(assets))
    throw invalid(`Cannot ${ATTEMPT}: assets must be an array of paths, not ${show(assets)}`);
  const save = () => {
    using contents = new Contents();
    // A function may create variables as it is traced.
    contents.addSignatures(signatures, () => {
      for (const [name, variable] of pathsOf(variables)) contents.add(variable.handle, name);
      for (const file of assets) contents.add(assetOf(file));
    });
    write(contents, path);
  };
  eagerly(() => tidy(save));
}

function wholeOf(model: Model): SaveModelOptions {
  const signatures = Object.entries(model.signatures).map(([signature, { inputs }]) => {
    // A SavedModel's signature has no optional input, so each keeps its default.
    const required = Object.entries(inputs).filter(([, { optional }]) => !optional);
    const fn = (given: ModelInputs) => model.run(given, { signature });
    return [signature, { fn, inputs: Object.fromEntries(required), arguments: "named" }];
  });
  if (signatures.length === 0) throw invalid(`Cannot ${ATTEMPT}: it has no signature. Export it with one`);
  return { signatures: Object.fromEntries(signatures), variables: model };
}

function write(contents: Contents, folder: string): void {
  using graph = new ServingGraph(contents);
  const objects = new ObjectGraph(contents, (part) => graph.nodeNameOf(part));
  const model = encode("SavedModel", {
    saved_model_schema_version: 1,
    meta_graphs: [{ ...graph.metaGraph, object_graph_def: objects.saved }],
  });
  const values = new Map<string, Tensor>();
  for (const { checkpointKey, handle, contents: held } of contents.variables)
    values.set(checkpointKey, raw.ReadVariableOp(handle, { dtype: held.dtype }));
  values.set(
    OBJECT_GRAPH_KEY,
    tensor(encode("TrackableObjectGraph", objects.checkpointed), { dtype: "string" }),
  );

  replaceFolder(folder, (draft) => {
    writeCheckpoint(join(draft, "variables", "variables"), values);
    mkdirSync(join(draft, "assets"));
    for (const { path, filename } of contents.assets) {
      try {
        copyFileSync(path, join(draft, "assets", filename));
      } catch (cause) {
        throw fileError(`save the asset ${path}`, cause);
      }
    }
    writeFileAtomic(join(draft, "saved_model.pb"), model);
  });
}

/** An array adds nothing to a path, and a Variable with no path keeps its name. */
function pathsOf(owner: unknown, path = ""): [string, Variable][] {
  if (owner instanceof Variable) return [[path, owner]];
  if (Array.isArray(owner)) return owner.flatMap((item) => pathsOf(item, path));
  const members = hasVariables(owner)
    ? [...owner.namedVariables()]
    : isRecord(owner) && Object.entries(owner);
  if (members) return members.flatMap(([name, member]) => pathsOf(member, path ? `${path}/${name}` : name));
  throw invalid(`Cannot ${ATTEMPT}: variables must hold Variables, Modules or Models, not ${show(owner)}`);
}

function assetOf(file: string | URL | Tensor): Tensor {
  if (!(file instanceof Tensor)) return asset(file);
  if (originOf(file)?.kind === "asset") return file;
  throw invalid(`Cannot ${ATTEMPT}: a tensor among its assets must come from tf.asset`);
}
