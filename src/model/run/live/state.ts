/** A model's variables, tables and assets, moved from its session into the eager context. */
import { join } from "node:path";
import { TensorFlowError } from "../../../../ffi/error.ts";
import type { DType } from "../../../../meta/dtypes.ts";
import type { PartialShape } from "../../../../meta/op_def.ts";
import { decode, type NodeDef } from "../../../../meta/protos/mod.ts";
import { findOpDef, opDef } from "../../../../meta/registry.ts";
import type { Session } from "../../../graph/session/session.ts";
import { readCheckpoint } from "../../../io/checkpoint/mod.ts";
import { raw } from "../../../ops/raw.ts";
import { tensor } from "../../../tensor/create.ts";
import { keep, tidy } from "../../../tensor/scope.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import { Variable } from "../../../variable/variable.ts";
import type { MetaGraph } from "../../formats/saved_model/meta_graph.ts";
import { savedVariables, variableIds } from "../../formats/saved_model/saved_variables.ts";
import { attrsOf } from "../../nodes.ts";
import { setOrigin } from "../../origins.ts";
import type { Interpreter, Value } from "./interpreter.ts";
import type { Layout } from "./layout.ts";

const VARIABLE_OPS = /^(VarHandleOp|VariableV2|Variable)$/;
const TABLE_OPS = /^(Mutable(Dense)?)?HashTable(OfTensors)?V2$/;

export class State implements Disposable {
  /** Each weight once, as `inspectSavedModel` lists them. */
  readonly variables: Variable[] = [];
  /** The variables that are objects of a TF2 model, by id. */
  readonly #objects = new Map<number, Variable>();
  /** What stands for each stateful node. */
  readonly #values = new Map<string, Value>();
  readonly #owned: Disposable[] = [];
  readonly #layout: Layout;
  readonly #interpreter: Interpreter;
  readonly #session: Session;

  constructor(layout: Layout, interpreter: Interpreter, session: Session) {
    this.#layout = layout;
    this.#interpreter = interpreter;
    this.#session = session;
  }

  /** Copies what the session holds. `needed` are the nodes that the signatures use. */
  move(needed: readonly NodeDef[], metaGraph: MetaGraph | undefined): void {
    const { assets, graph, objects } = this.#layout;
    tidy(() => {
      for (const [name, path] of assets) setOrigin(this.#hold(name, tensor(path)), { kind: "asset", path });
      if (objects.nodes.length > 0) this.#moveObjects(metaGraph!);
      else this.#moveNamed(metaGraph);
      // Such as a variable that a function captures and no object owns.
      const strays = needed.filter(({ name, op }) => VARIABLE_OPS.test(op) && !this.#values.has(name));
      this.#moveVariables(strays.map((node) => ({ node, name: node.name, trainable: false })));
      for (const node of graph.node) if (TABLE_OPS.test(node.op)) this.#moveTable(node);
    });
  }

  /** What stands for a node's first output, if the node is part of the state. */
  given(input: string): Value | undefined {
    return this.#values.get(input.replace(/:0$/, ""));
  }

  /** What stands for an object that a function captures. Call it while tracing. */
  object(id: number): Tensor {
    const variable = this.#objects.get(id);
    if (variable) return variable.handle;
    const node = this.#layout.objectNodes.get(id);
    if (node)
      return this.#interpreter.run(this.#layout.nodes, {
        outputs: [node],
        given: (input) => this.given(input),
      })[0]!;
    throw new TensorFlowError(
      "UNIMPLEMENTED",
      "Cannot call the function: it uses a resource that none of the model's signatures has",
    );
  }

  #moveObjects(metaGraph: MetaGraph): void {
    const { objects, objectNodes, nodes } = this.#layout;
    const ids = variableIds(objects);
    const described = (id: number) => objects.nodes[id]!.variable!;
    const inGraph = ids.filter((id) => objectNodes.has(id));
    const moved = this.#moveVariables(
      inGraph.map((id) => ({ ...described(id), node: nodes.get(objectNodes.get(id)!)! })),
    );
    for (const [i, id] of inGraph.entries()) if (moved[i]) this.#objects.set(id, moved[i]);

    // No signature can have changed the rest, and only the checkpoint says which is which.
    const rest = ids.filter((id) => !objectNodes.has(id));
    if (rest.length > 0) {
      using reader = readCheckpoint(join(metaGraph.folder, "variables", "variables"));
      const saved = decode(
        "TrackableObjectGraph",
        reader.get("_CHECKPOINTABLE_OBJECT_GRAPH").byteStrings()[0]!,
      );
      for (const id of rest) {
        const key = saved.nodes[id]?.attributes.find(({ name }) => name === "VARIABLE_VALUE")?.checkpoint_key;
        const { name, trainable } = described(id);
        if (key) this.#objects.set(id, this.#own(new Variable(reader.get(key), { name, trainable })));
      }
    }
    this.variables.push(...ids.flatMap((id) => this.#objects.get(id) ?? []));
  }

  #moveNamed(metaGraph: MetaGraph | undefined): void {
    const wanted = (metaGraph ? savedVariables(metaGraph) : []).map((info) => ({
      ...info,
      node: this.#layout.nodes.get(info.name)!,
    }));
    this.variables.push(...this.#moveVariables(wanted).filter((variable) => variable !== undefined));
  }

  #moveVariables(
    wanted: readonly { node: NodeDef; name: string; trainable: boolean }[],
  ): (Variable | undefined)[] {
    const described = wanted.map(
      ({ node }) => attrsOf(node, opDef(node.op)) as { dtype: DType; shape: PartialShape },
    );
    const values = this.#fetch(
      wanted.map(
        ({ node }, i) =>
          (handle: Tensor) =>
            node.op === "VarHandleOp"
              ? raw.ReadVariableOp(handle, { dtype: described[i]!.dtype })
              : raw.Identity(handle),
      ),
      wanted.map(({ node }) => node.name),
    );
    return wanted.map(({ node, name, trainable }, i) => {
      if (!values[i]) return undefined;
      // In old graphs, the shape of a scalar also stands for an unknown one.
      const shape = described[i]!.shape?.length === 0 ? undefined : described[i]!.shape;
      const variable = this.#own(new Variable(values[i], { name, trainable, shape }));
      this.#values.set(node.name, node.op === "VarHandleOp" ? variable.handle : variable);
      return variable;
    });
  }

  /** An anonymous table belongs to its handle, so it needs no name and is freed with the model. */
  #moveTable(node: NodeDef): void {
    const anonymous = `Anonymous${node.op.slice(0, -2)}`;
    const { key_dtype: Tkeys, value_dtype: Tvalues } = attrsOf(node, opDef(node.op));
    const layout = this.#layout;
    const interpreter = this.#interpreter;
    const make = (op: string) => {
      const inputs = interpreter.run(layout.nodes, {
        outputs: node.input.filter((input) => input[0] !== "^"),
        given: () => undefined,
      });
      return interpreter.node({ ...node, op }, inputs).flat[0] as Tensor;
    };
    const table = this.#hold(node.name, make(findOpDef(anonymous) ? anonymous : node.op));
    const part = (index: 0 | 1) => (handle: Tensor) =>
      raw.LookupTableExportV2(handle, { Tkeys, Tvalues })[index];
    const [keys, values] = this.#fetch([part(0), part(1)], [node.name, node.name]);
    if (keys && values) raw.LookupTableImportV2(table, keys, values);

    const targets = layout.initializersOf(node.name);
    if (node.op !== "HashTableV2" || targets.length === 0) return;
    setOrigin(table, {
      kind: "resource",
      create: () => make(node.op),
      initialize: (handle) => {
        const given = (input: string) =>
          input.replace(/:0$/, "") === node.name ? handle : this.given(input);
        interpreter.run(layout.nodes, { outputs: [], targets, given });
      },
    });
  }

  /** Reads state through nodes that are added for the purpose. What has no value yet gives `undefined`. */
  #fetch(readers: readonly ((handle: Tensor) => Tensor)[], names: readonly string[]): (Tensor | undefined)[] {
    const session = this.#session;
    const fetches = session.graph.build(() =>
      readers.map((reader, i) => reader(session.graph.tensor(names[i]!))),
    );
    const attempt = (some: Tensor[]): (Tensor | undefined)[] => {
      try {
        return some.length > 0 ? session.run(some) : [];
      } catch (error) {
        const isUnset =
          error instanceof TensorFlowError &&
          ["FAILED_PRECONDITION", "NOT_FOUND", "ABORTED"].includes(error.code);
        if (!isUnset) throw error;
        return some.length === 1 ? [undefined] : some.flatMap((one) => attempt([one]));
      }
    };
    return attempt(fetches);
  }

  #hold(name: string, value: Tensor): Tensor {
    this.#values.set(name, this.#own(keep(value)));
    return value;
  }

  #own<T extends Disposable>(value: T): T {
    this.#owned.push(value);
    return value;
  }

  [Symbol.dispose](): void {
    for (const value of this.#owned) value[Symbol.dispose]();
  }
}
