/** Makes a session's tables, and its other resources, again in the eager context. */
import { cannot } from "../../../../ffi/error.ts";
import { create } from "../../../../meta/protos/mod.ts";
import { findOpDef, opDef } from "../../../../meta/registry.ts";
import type { Interpreter, Value } from "../../../function/interpreter.ts";
import type { Session } from "../../../graph/session/session.ts";
import { attrsOf, dataInputs } from "../../../graphdef/nodes.ts";
import { canonical } from "../../../graphdef/tensor_names.ts";
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import { setOrigin } from "../../origins.ts";
import { TracedFunctions } from "../traced_functions.ts";
import type { Layout } from "./layout.ts";
import { LEAVE_SESSION } from "./obstacles.ts";
import { type Resource, sharedNameOf } from "./resources.ts";
import { fetchState, handleInSession } from "./session_reader.ts";

export interface Mover {
  readonly session: Session;
  readonly layout: Layout;
  readonly interpreter: Interpreter;
  /** What stands for a tensor of the graph, if it is part of the state that has moved. */
  given(input: string): Value | undefined;
}

/** An anonymous table belongs to its handle, so it needs no name and is freed with the model. */
export function copyTable(resource: Resource, { session, layout, interpreter, given }: Mover): Tensor {
  const { node, body, isInFunction } = resource;
  const anonymous = `Anonymous${node.op.slice(0, -2)}`;
  const { key_dtype: Tkeys, value_dtype: Tvalues } = attrsOf(node, opDef(node.op));
  const inputs = () => interpreter.run(body, { outputs: dataInputs(node), given: () => undefined });
  const make = (op: string) => interpreter.node({ ...node, op }, inputs()).flat[0] as Tensor;
  const table = make(findOpDef(anonymous) ? anonymous : node.op);
  const [keys, values] = fetchState(session, () => [
    ...raw.LookupTableExportV2(handleInSession(session, resource, inputs), { Tkeys, Tvalues }),
  ]);
  if (keys && values) raw.LookupTableImportV2(table, keys, values);

  const targets = isInFunction ? [] : layout.initializersOf(node.name);
  if (node.op !== "HashTableV2" || targets.length === 0) return table;
  setOrigin(table, {
    kind: "resource",
    create: () => make(node.op),
    initialize: (handle) => {
      const withHandle = (input: string) => (canonical(input) === node.name ? handle : given(input));
      interpreter.run(layout.nodes, { outputs: [], targets, given: withHandle });
    },
  });
  return table;
}

/** Other resources cannot be read, so they are made again as loading made them. A queue must be empty. */
export function refill(resources: readonly Resource[], { session, layout, interpreter, given }: Mover): void {
  const isQueue = ({ node }: Resource) => node.op.endsWith("QueueV2");
  const queues = resources.filter(isQueue);
  const sizes = fetchState(session, () =>
    queues.map((queue) => raw.QueueSizeV2(handleInSession(session, queue))),
  );
  const full = queues.find((_, i) => sizes[i]?.item());
  if (full) {
    const reason = `its queue ${JSON.stringify(full.node.name)} holds elements, which would be lost. Empty it first`;
    throw cannot(LEAVE_SESSION, reason, { code: "FAILED_PRECONDITION" });
  }
  const inGraph = resources.filter(({ isInFunction }) => !isInFunction);
  // Each trace would else make a resource of its own.
  for (const { node } of inGraph)
    if (!sharedNameOf(node)) node.attr.shared_name = create("AttrValue", { s: node.name });
  const targets = inGraph.flatMap((resource) =>
    isQueue(resource) ? [] : layout.initializersOf(resource.node.name),
  );
  if (targets.length === 0) return;
  using traced = new TracedFunctions();
  traced.add("initialize", [], () => interpreter.run(layout.nodes, { outputs: [], targets, given })).run([]);
}
