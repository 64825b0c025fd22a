/** Guards a node as it is added to a graph or a trace. */
import type { DType } from "../../meta/dtypes.ts";
import type { PartialShape } from "../../meta/op_def.ts";
import { withDevice } from "../context/devices.ts";
import { assertGuard, GraphValue } from "../ops/guards/assertions.ts";
import type { Contents, Integers } from "../ops/guards/values.ts";
import { guardFor } from "../ops/guards.ts";
import { settled, type Workaround } from "../ops/one_dnn/workaround.ts";
import type { Call } from "../ops/plan.ts";
import { inputEndpoints, nodeOf } from "./internals.ts";
import type { Endpoint } from "./node_output.ts";
import type { Operation } from "./operation.ts";

/** Adds a node as it is, with no guard. */
type Add = (call: Call, inputs: readonly Endpoint[], after?: readonly Operation[]) => Operation;

type Node = readonly [call: Call, inputs: readonly Endpoint[]];

class EndpointValue extends GraphValue {
  readonly endpoint: Endpoint;
  #shape: PartialShape | undefined;
  #elements: Integers | null | undefined;

  constructor(endpoint: Endpoint) {
    super();
    this.endpoint = endpoint;
  }

  get dtype(): DType {
    return this.endpoint.dtype;
  }

  get shape(): PartialShape {
    this.#shape ??= this.endpoint.shape();
    return this.#shape;
  }

  override elements(): Integers | undefined {
    if (this.#elements === undefined) {
      using constant = this.endpoint.constant();
      this.#elements = (constant?.data() as Integers | undefined) ?? null;
    }
    return this.#elements ?? undefined;
  }

  override contents(): Contents | undefined {
    const { operation, contents } = this.endpoint;
    if (!operation.type.includes("HashTable")) return contents;
    const [keys, dtype] = ["key_dtype", "value_dtype"].map((name) => operation.attr(name) as DType);
    return { keys, dtype: dtype!, shape: null };
  }

  producer(): { op: string; inputs: EndpointValue[] } {
    const { operation } = this.endpoint;
    return { op: operation.type, inputs: valuesOf(inputEndpoints(operation)) };
  }
}

const valuesOf = (endpoints: readonly Endpoint[]) => endpoints.map((one) => new EndpointValue(one));

/** The assertion, if one is needed, that the call's node must wait for. Throws if it is sure to abort. */
export function assertionsFor(call: Call, inputs: readonly Endpoint[], add: Add): Operation[] {
  const guard = guardFor(call.def.name);
  if (!guard) return [];
  const last = assertGuard<EndpointValue, Operation>(
    guard,
    { call, inputs: valuesOf(inputs) },
    (one, from, after) => {
      const endpoints = from.map(({ endpoint }) => endpoint);
      // An assertion's text has no kernel on a GPU.
      const node = withDevice("", () => add(one, endpoints, after));
      return { node, outputs: valuesOf(nodeOf(node).endpoints) };
    },
  );
  return last ? [last] : [];
}

/** The node to add in place of one that oneDNN would get wrong, or else the same. */
export function withWorkaround(workaround: Workaround | undefined, [call, inputs]: Node, add: Add): Node {
  const last = workaround?.(call, inputs, {
    shapeOf: (endpoint) => endpoint.shape(),
    producerOf: ({ operation }) => ({ op: operation.type, inputs: inputEndpoints(operation) }),
    scalarOf(endpoint) {
      using constant = endpoint.shape()?.length === 0 ? endpoint.constant() : undefined;
      return constant ? Number(constant.item()) : undefined;
    },
    add: (...one) => nodeOf(add(...settled(one))).endpoints[0]!,
  });
  return last ? settled(last) : [call, inputs];
}
