/** The half of a SavedModel that a session runs, as in TensorFlow Serving: a graph, and the ways into it. */

import {
  decode,
  type Init,
  type MetaGraphDef,
  type SignatureDef,
  type TensorInfo,
} from "../../../meta/protos/mod.ts";
import { version } from "../../context/build_info.ts";
import type { Program } from "../../function/program.ts";
import { constantNode } from "../../graph/builder.ts";
import { endpointOf } from "../../graph/endpoints.ts";
import { Graph, stateOf } from "../../graph/graph.ts";
import { nativeOf } from "../../graph/graph_function.ts";
import type { Operation } from "../../graph/operation.ts";
import { controlDependencies } from "../../graph/scopes.ts";
import { raw } from "../../ops/raw.ts";
import type { TensorType } from "../../tensor/backing.ts";
import { toData } from "../../tensor/create.ts";
import { dataOf, type Tensor } from "../../tensor/tensor.ts";
import { specProto } from "../type_spec.ts";
import type { Contents, Part, SignaturePart, VariablePart } from "./contents.ts";
import { makePortable } from "./library.ts";
import { nodeNameFor } from "./names.ts";
import { typeFields } from "./protos.ts";
import { bySlot, flatNames, type Slot } from "./slots.ts";

const INIT_OP = "__saved_model_init_op";
const PATH = { dtype: "string", shape: [] } as const;
const SAVER_V2 = 2;

export class ServingGraph implements Disposable {
  readonly #graph = new Graph();
  readonly #contents: Contents;
  readonly #nodes = new Map<Part, Tensor>();
  /** A loader feeds an asset's path only while it loads, so a variable keeps it for the signatures. */
  readonly #keptPaths = new Map<Part, Tensor>();
  /** The tensor that the saver assigns to each variable. Feeding these restores with no checkpoint. */
  readonly restored: string[] = [];
  /** All of the MetaGraph but its objects. */
  readonly metaGraph: Init<MetaGraphDef>;

  constructor(contents: Contents) {
    this.#contents = contents;
    try {
      const entries = this.#graph.build(() => this.#build());
      const graph_def = decode("GraphDef", this.#graph.toBytes());
      makePortable(graph_def, contents);
      const meta_info_def = { tags: ["serve"], tensorflow_version: version() };
      this.metaGraph = { meta_info_def, graph_def, ...entries };
    } catch (error) {
      this.#graph.dispose();
      throw error;
    }
  }

  nodeNameOf(part: Part): string {
    return endpointOf(this.#nodes.get(part))!.operation.name;
  }

  [Symbol.dispose](): void {
    this.#graph.dispose();
  }

  #build(): Init<MetaGraphDef> {
    const { variables, constants, assets, signatures } = this.#contents;
    for (const part of variables) this.#nodes.set(part, this.#variable(part.name, part.contents));
    for (const part of constants)
      this.#nodes.set(part, constantNode(dataOf(part.value), this.#name("Const")));
    for (const part of assets) this.#nodes.set(part, this.#placeholder("asset_path_initializer", PATH));
    const init = this.#initOp();
    return {
      signature_def: Object.fromEntries([
        ...signatures.map((signature) => [signature.name, this.#signature(signature)]),
        [INIT_OP, { outputs: { [INIT_OP]: { name: init.name, tensor_shape: { unknown_rank: true } } } }],
      ]),
      asset_file_def: assets.map((part) => ({
        tensor_info: { name: `${this.nodeNameOf(part)}:0` },
        filename: part.filename,
      })),
      saver_def: variables.length > 0 ? this.#saver(variables) : undefined,
    };
  }

  #initOp(): Operation {
    const steps = this.#contents.assets.map((part) => {
      const kept = this.#variable("asset_path", PATH);
      this.#keptPaths.set(
        part,
        raw.ReadVariableOp(kept, { dtype: "string", name: this.#name("asset_read") }),
      );
      return this.#assign(kept, this.#nodes.get(part)!);
    });
    const filled = new Map<Part, Tensor[]>();
    for (const resource of this.#contents.resources) {
      const { create, initialize } = resource;
      // Python calls the function. A session needs the op itself, so that loaders can see what it makes.
      nativeOf(create.program.function()).copyTo(stateOf(this.#graph));
      this.#nodes.set(
        resource,
        create.program.replay(create.captures.map((part) => this.#atRunTime(part)))[0]!,
      );
      const after = initialize.captures.flatMap((part) => filled.get(part) ?? []);
      const inputs = initialize.captures.map((part) => this.#nodes.get(part)!);
      filled.set(
        resource,
        controlDependencies(after, () => this.#call(initialize.program, inputs)),
      );
    }
    return this.#group("init", [...steps, ...[...filled.values()].flat()]);
  }

  #signature({ name, inputs, outputs, program, captures }: SignaturePart): Init<SignatureDef> {
    const fed = flatNames(inputs).map((input, i) =>
      this.#placeholder(`${name}_${input}`, program.inputTypes[i]!),
    );
    const results = this.#call(program, [...fed, ...captures.map((part) => this.#atRunTime(part))]);
    const infos = (slots: readonly Slot[], tensors: Tensor[], types: readonly TensorType[]) => {
      const flat = tensors.map((tensor, i) => tensorInfo(tensor, types[i]!));
      return Object.fromEntries(
        bySlot(slots, flat).map(([slot, parts]) => [slot.name, slotInfo(slot, parts)]),
      );
    };
    return {
      inputs: infos(inputs, fed, program.inputTypes),
      outputs: infos(outputs, results, program.resultTypes),
      method_name: "tensorflow/serving/predict",
    };
  }

  #saver(variables: readonly VariablePart[]): Init<MetaGraphDef>["saver_def"] {
    const prefix = this.#placeholder("saver_filename", PATH);
    const strings = (texts: string[]) => constantNode(toData(texts, {}), this.#name("save/strings"));
    const keys = strings(variables.map(({ checkpointKey }) => checkpointKey));
    const wholes = strings(variables.map(() => ""));
    const handles = variables.map((part) => this.#nodes.get(part)!);
    const dtypes = variables.map(({ contents }) => contents.dtype);
    const values = handles.map((handle, i) =>
      raw.ReadVariableOp(handle, { dtype: dtypes[i], name: this.#name("save/read") }),
    );
    const save = this.#operation("save/SaveV2", (name) => raw.SaveV2(prefix, keys, wholes, values, { name }));
    const saved = controlDependencies([save], () => raw.Identity(prefix, { name: this.#name("save/done") }));
    const restored = raw.RestoreV2(prefix, keys, wholes, { dtypes, name: this.#name("save/RestoreV2") });
    const assignments = (restored as unknown as Tensor[]).map((value, i) => {
      this.restored.push(tensorName(value));
      return this.#assign(handles[i]!, value);
    });
    return {
      filename_tensor_name: tensorName(prefix),
      save_tensor_name: tensorName(saved),
      restore_op_name: this.#group("save/restore_all", assignments).name,
      version: SAVER_V2,
    };
  }

  #atRunTime(part: Part): Tensor {
    return this.#keptPaths.get(part) ?? this.#nodes.get(part)!;
  }

  #call(program: Program, inputs: readonly Tensor[]): Tensor[] {
    const Tout = program.resultTypes.map(({ dtype }) => dtype);
    const name = this.#name("StatefulPartitionedCall");
    return raw.StatefulPartitionedCall(inputs, { f: program.function(), Tout, name }) as unknown as Tensor[];
  }

  #variable(name: string, { dtype, shape }: TensorType): Tensor {
    return raw.VarHandleOp({ dtype, shape, name: this.#name(name) });
  }

  #placeholder(name: string, { dtype, shape }: TensorType): Tensor {
    return raw.Placeholder({ dtype, shape, name: this.#name(name) });
  }

  #assign(handle: Tensor, value: Tensor): Operation {
    return this.#operation("AssignVariableOp", (name) => raw.AssignVariableOp(handle, value, { name }));
  }

  #group(name: string, steps: readonly (Operation | Tensor)[]): Operation {
    return this.#operation(name, (name) => controlDependencies(steps, () => raw.NoOp({ name })));
  }

  /** The node of an op that has no outputs. */
  #operation(wanted: string, add: (name: string) => unknown): Operation {
    const name = this.#name(wanted);
    add(name);
    return this.#graph.operation(name);
  }

  #name(wanted: string): string {
    return stateOf(this.#graph).uniqueName(nodeNameFor(wanted));
  }
}

function tensorName(tensor: Tensor): string {
  const { operation, index } = endpointOf(tensor)!;
  return `${operation.name}:${index}`;
}

function slotInfo({ composite }: Slot, parts: Init<TensorInfo>[]): Init<TensorInfo> {
  if (!composite) return parts[0]!;
  if (composite.kind !== "sparse")
    return { composite_tensor: { type_spec: specProto(composite), components: parts } };
  const [indices_tensor_name, values_tensor_name, dense_shape_tensor_name] = parts.map(({ name }) => name);
  const { dtype, shape } = typeFields(composite);
  return {
    coo_sparse: { indices_tensor_name, values_tensor_name, dense_shape_tensor_name },
    dtype,
    tensor_shape: shape,
  };
}

function tensorInfo(tensor: Tensor, type: TensorType): Init<TensorInfo> {
  const { dtype, shape } = typeFields(type);
  return { name: tensorName(tensor), dtype, tensor_shape: shape };
}
