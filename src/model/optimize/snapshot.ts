/** Reads a loaded model's state, from its session or from wherever training has moved it. */
import { dtypeOfCode } from "../../../meta/dtypes.ts";
import type { TensorData } from "../../../meta/op_def.ts";
import type { NodeDef } from "../../../meta/protos/mod.ts";
import { findOpDef } from "../../../meta/registry.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import { tidy } from "../../tensor/scope.ts";
import { dataOf, type Tensor } from "../../tensor/tensor.ts";
import { type Model, partsOf } from "../model.ts";
import { Layout } from "../run/live/layout.ts";
import { LiveRunner } from "../run/live/runner.ts";
import type { SessionRunner } from "../run/session_runner.ts";

export interface Snapshot {
  readonly layout: Layout;
  variables(nodes: readonly NodeDef[]): TensorData[];
  table(node: NodeDef): [keys: TensorData, values: TensorData];
  /** Whether a node makes a resource that loading fills. */
  isInitialized(name: string, op: string): boolean;
}

export function snapshotOf(model: Model): Snapshot {
  const { runner, metaGraph } = partsOf(model);
  const live = runner instanceof LiveRunner ? runner : undefined;
  const { session } = runner as SessionRunner;
  const layout = live?.layout ?? new Layout(session.graph, metaGraph);
  const handleOf = ({ name }: NodeDef) => (live ? live.state.given(name) : session.graph.tensor(name));
  const compute = (build: () => Tensor[]): TensorData[] => {
    let data: TensorData[] = [];
    tidy(() => {
      const tensors = live ? eagerly(build) : session.graph.build(build);
      data = (live || tensors.length === 0 ? tensors : session.run(tensors)).map(dataOf);
    });
    return data;
  };
  const dtypeOf = ({ attr }: NodeDef, key: string) => dtypeOfCode(attr[key]!.type!);
  const read = (node: NodeDef): Tensor =>
    node.op === "VarHandleOp"
      ? raw.ReadVariableOp(handleOf(node), { dtype: dtypeOf(node, "dtype") })
      : raw.Identity(handleOf(node));
  return {
    layout,
    variables: (nodes) => compute(() => nodes.map(read)),
    table(node) {
      const attrs = { Tkeys: dtypeOf(node, "key_dtype"), Tvalues: dtypeOf(node, "value_dtype") };
      const exportOp = node.op.endsWith("V2") ? raw.LookupTableExportV2 : raw.LookupTableExport;
      const [keys, values] = compute(() => [...exportOp(handleOf(node), attrs)]);
      return [keys!, values!];
    },
    isInitialized(name, op) {
      const def = findOpDef(op);
      const makesResource = def?.isStateful && def.attrs.some((attr) => attr.name === "shared_name");
      return Boolean(makesResource) && layout.initializersOf(name).length > 0;
    },
  };
}
