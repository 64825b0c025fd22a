/** A model's variables, tables and assets, moved from its session into the eager context. */
import { cannot } from "../../../../ffi/error.ts";
import type { DType } from "../../../../meta/dtypes.ts";
import type { PartialShape } from "../../../../meta/op_def.ts";
import type { NodeDef } from "../../../../meta/protos/mod.ts";
import { opDef } from "../../../../meta/registry.ts";
import type { Interpreter, Value } from "../../../function/interpreter.ts";
import type { Session } from "../../../graph/session/session.ts";
import { attrsOf } from "../../../graphdef/nodes.ts";
import { canonical } from "../../../graphdef/tensor_names.ts";
import { readCheckpoint } from "../../../io/checkpoint/mod.ts";
import { raw } from "../../../ops/raw.ts";
import { tensor } from "../../../tensor/create.ts";
import { keep, tidy } from "../../../tensor/scope.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import { Variable } from "../../../variable/variable.ts";
import type { MetaGraph } from "../../formats/saved_model/meta_graph.ts";
import { checkpointKeys } from "../../formats/saved_model/restore.ts";
import { savedVariables, variableIds } from "../../formats/saved_model/saved_variables.ts";
import { checkpointOf } from "../../formats/saved_model/variable_files.ts";
import { TABLE_OP } from "../../graph/repairs.ts";
import { VARIABLE_OP } from "../../graph_outline.ts";
import { setOrigin } from "../../origins.ts";
import type { Layout } from "./layout.ts";
import { copyTable, type Mover, refill } from "./move_resources.ts";
import { type Resource, resourceKey, resourcesOf, sharedNameOf } from "./resources.ts";
import { fetchState, handleInSession } from "./session_reader.ts";

export class State implements Disposable {
  /** Each weight once, as `inspectModel` lists them. */
  readonly variables: Variable[] = [];
  /** The variables that are objects of a TF2 model, by id. */
  readonly #objects = new Map<number, Variable>();
  /** What stands for each stateful node. */
  readonly #values = new Map<string, Value>();
  /** What stands for each shared resource, by `resourceKey`. */
  readonly #shared = new Map<string, Tensor>();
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
    const { assets, objects } = this.#layout;
    tidy(() => {
      for (const [name, path] of assets) setOrigin(this.#hold(name, tensor(path)), { kind: "asset", path });
      if (objects.nodes.length > 0) this.#moveObjects(metaGraph!);
      else this.#moveNamed(metaGraph);
      // Such as a variable that a function captures and no object owns.
      const strays = needed.filter(({ name, op }) => VARIABLE_OP.test(op) && !this.#values.has(name));
      this.#moveVariables(strays.map((node) => ({ node, name: node.name, trainable: false })));
      const others = resourcesOf(this.#layout).filter((resource) => !this.#moveResource(resource));
      refill(others, this.#mover);
    });
  }

  /** What stands for a node's first output, if the node is part of the state. */
  given(input: string): Value | undefined {
    return this.#values.get(canonical(input));
  }

  /** The outputs of a node that names a resource which has moved. */
  resourceOf(node: NodeDef): Tensor[] | undefined {
    const handle = this.#shared.get(resourceKey(node));
    return handle && [handle];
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
    const { nodes } = this.#layout.objects;
    const creator = nodes[id]?.children.find(({ local_name }) => local_name === "_create_resource");
    const create = creator && nodes[creator.node_id]?.function?.concrete_functions[0];
    if (create) {
      const captured = this.#layout.objects.concrete_functions[create]!.bound_inputs;
      return this.#interpreter.call(
        create,
        captured.map((id) => this.object(id)),
      )[0]!;
    }
    const reason = "it uses a resource that none of the model's signatures has";
    throw cannot("call the function", reason, { code: "UNIMPLEMENTED" });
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
      using reader = readCheckpoint(checkpointOf(metaGraph).prefix);
      const keys = checkpointKeys(reader);
      for (const id of rest) {
        const key = keys[id];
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
    wanted: readonly { node: NodeDef; name: string; trainable: boolean; isInFunction?: boolean }[],
  ): (Variable | undefined)[] {
    const described = wanted.map(
      ({ node }) => attrsOf(node, opDef(node.op)) as { dtype: DType; shape: PartialShape },
    );
    const values = fetchState(this.#session, () =>
      wanted.map(({ node, isInFunction }, i) => {
        const handle = handleInSession(this.#session, { node, isInFunction });
        const { dtype } = described[i]!;
        return node.op === "VarHandleOp" ? raw.ReadVariableOp(handle, { dtype }) : raw.Identity(handle);
      }),
    );
    return wanted.map(({ node, name, trainable, isInFunction }, i) => {
      if (!values[i]) return undefined;
      // In old graphs, the shape of a scalar also stands for an unknown one.
      const shape = described[i]!.shape?.length === 0 ? undefined : described[i]!.shape;
      const variable = this.#own(new Variable(values[i], { name, trainable, shape }));
      if (!isInFunction) this.#values.set(node.name, node.op === "VarHandleOp" ? variable.handle : variable);
      if (node.op === "VarHandleOp" && resourceKey(node))
        this.#shared.set(resourceKey(node), variable.handle);
      return variable;
    });
  }

  /** Whether it is a table or a variable, the kinds whose contents can be copied. */
  #moveResource(resource: Resource): boolean {
    const { node, isInFunction } = resource;
    const key = resourceKey(node);
    if (node.op === "VarHandleOp") {
      if (isInFunction && !this.#shared.has(key))
        this.#moveVariables([{ node, name: sharedNameOf(node), trainable: false, isInFunction }]);
      return true;
    }
    if (!TABLE_OP.test(node.op)) return false;
    const table = this.#shared.get(key) ?? this.#own(keep(copyTable(resource, this.#mover)));
    if (key) this.#shared.set(key, table);
    if (!isInFunction) this.#values.set(node.name, table);
    return true;
  }

  get #mover(): Mover {
    return {
      session: this.#session,
      layout: this.#layout,
      interpreter: this.#interpreter,
      given: (input) => this.given(input),
    };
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
