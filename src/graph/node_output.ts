/** The outputs of nodes, and the symbolic tensors that refer to them. */

import { takeBuffer } from "../../ffi/buffer.ts";
import { TensorFlowError } from "../../ffi/error.ts";
import { int64Array, Slots } from "../../ffi/memory.ts";
import { check, checked, status, takeFailure } from "../../ffi/status.ts";
import { graphs } from "../../ffi/symbols/graph.ts";
import { DTYPES, type DType, dtypeOfCode } from "../../meta/dtypes.ts";
import type { PartialShape } from "../../meta/op_def.ts";
import { showShape } from "../../meta/show.ts";
import { readShape, writeShape } from "../../meta/tensor_proto.ts";
import { WireReader, WireWriter } from "../../meta/wire.ts";
import { type HandleContents, nextTensorId, type SymbolicBacking } from "../tensor/backing.ts";
import { takeHostTensor } from "../tensor/create.ts";
import { disposedTensorError } from "../tensor/eager_value.ts";
import { Tensor } from "../tensor/tensor.ts";
import { HandleData, HandleShapeAndType } from "./fields.ts";
import type { GraphState } from "./graph_state.ts";
import { nodeOf, pointerOf } from "./internals.ts";
import type { Operation } from "./operation.ts";

/** One output of a node. Its index is always in range, as C would abort on one that is not. */
export class Endpoint {
  readonly operation: Operation;
  readonly index: number;
  readonly id: number = nextTensorId();
  #dtype: DType | undefined;
  #contents: HandleContents | undefined;

  constructor(operation: Operation, index: number) {
    this.operation = operation;
    this.index = index;
  }

  get state(): GraphState {
    return nodeOf(this.operation).state;
  }

  get name(): string {
    return `${this.operation.name}:${this.index}`;
  }

  /** A ref type gives its base type. */
  get dtype(): DType {
    this.#dtype ??= dtypeOfCode(graphs.TF_OperationOutputType(pointerOf(this.operation), this.index));
    if (this.#dtype) return this.#dtype;
    throw new TensorFlowError("UNIMPLEMENTED", `Cannot use ${this.name}: its dtype is unknown here`);
  }

  /** A new reference, which no `tidy` owns. */
  tensor(): Tensor {
    return new Tensor(this.dtype, new NodeOutput(this));
  }

  shape(): PartialShape {
    const [graph, node] = [this.state.pointer, pointerOf(this.operation)];
    const rank = graphs.TF_GraphGetTensorNumDims(graph, node, this.index, status());
    check(`read the shape of ${this.name}`);
    if (rank < 0) return null;
    const dims = new BigInt64Array(rank || 1);
    graphs.TF_GraphGetTensorShape(graph, node, this.index, dims, rank, status());
    check(`read the shape of ${this.name}`);
    return Array.from({ length: rank }, (_, axis) => Number(dims[axis]));
  }

  /** Merges a checked shape into what is known. */
  refineShape(shape: PartialShape): void {
    if (shape === null) return;
    const dims = int64Array(shape);
    checked(`give ${this.name} the shape ${showShape(shape)}`, (status) =>
      graphs.TF_GraphSetTensorShape(
        this.state.pointer,
        pointerOf(this.operation),
        this.index,
        dims,
        shape.length,
        status,
      ),
    );
  }

  /** What a resource or variant handle holds, as set here or as shape inference found. */
  get contents(): HandleContents | undefined {
    if (this.#contents || DTYPES[this.dtype].kind !== "opaque") return this.#contents;
    const buffer = graphs.TF_GetHandleShapeAndType(this.state.pointer, pointerOf(this.operation), this.index);
    return buffer ? decodeHandleData(takeBuffer(buffer)) : undefined;
  }

  set contents(contents: HandleContents | undefined) {
    this.#contents = contents;
    if (!contents) return;
    const entry = new WireWriter()
      .bytes(HandleShapeAndType.shape, writeShape(contents.shape))
      .int(HandleShapeAndType.dtype, DTYPES[contents.dtype].code);
    const data = new WireWriter().int(HandleData.is_set, 1).bytes(HandleData.shape_and_type, entry).finish();
    checked(`describe the handle ${this.name}`, (status) =>
      graphs.TF_SetHandleShapeAndType(
        this.state.pointer,
        pointerOf(this.operation),
        this.index,
        data,
        data.length,
        status,
      ),
    );
  }

  /** Its value as an eager tensor that no `tidy` owns, if it follows from constants and static shapes. */
  constant(): Tensor | undefined {
    if (DTYPES[this.dtype].kind === "opaque") return undefined;
    const result = new Slots(1);
    const found = graphs.TF_TryEvaluateConstant(
      this.state.pointer,
      pointerOf(this.operation),
      this.index,
      result.bytes,
      status(),
    );
    return takeFailure() || !found ? undefined : takeHostTensor(result.pointer(0));
  }
}

/** HandleData lists a shape and a dtype for each component. Only a handle with one is of use here. */
function decodeHandleData(bytes: Uint8Array): HandleContents | undefined {
  const found: HandleContents[] = [];
  for (const data = new WireReader(bytes); data.next(); ) {
    if (data.field !== HandleData.shape_and_type) continue;
    let shape: PartialShape = [];
    for (const entry = data.message(); entry.next(); ) {
      if (entry.field === HandleShapeAndType.shape) shape = readShape(entry.message());
      const dtype = entry.field === HandleShapeAndType.dtype && dtypeOfCode(entry.int());
      if (dtype) found.push({ dtype, shape });
    }
  }
  return found.length === 1 ? found[0] : undefined;
}

/** A symbolic tensor's reference to an endpoint. */
export class NodeOutput implements SymbolicBacking {
  disposed = false;
  readonly #endpoint: Endpoint;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  get endpoint(): Endpoint {
    if (this.disposed) throw disposedTensorError();
    return this.#endpoint;
  }

  get id(): number {
    return this.#endpoint.id;
  }

  get name(): string {
    return this.#endpoint.name;
  }

  get contents(): HandleContents | undefined {
    return this.endpoint.contents;
  }

  set contents(contents: HandleContents | undefined) {
    this.endpoint.contents = contents;
  }

  partialShape(): PartialShape {
    return this.endpoint.shape();
  }

  device(): string {
    return this.endpoint.operation.device;
  }

  share(): NodeOutput {
    return new NodeOutput(this.endpoint);
  }

  dispose(): void {
    this.disposed = true;
  }

  noValue(attempt: string): TensorFlowError {
    const { traceName } = this.#endpoint.state;
    const reason =
      traceName === undefined
        ? "it is a graph's tensor, and has no value. Fetch it with a Session, or use it inside graph.build(...)"
        : `it is a symbolic tensor from the trace of ${traceName}, and has no value. ` +
          "Return it from the function to get one, and branch or loop on it with tf.cond and tf.whileLoop";
    return new TensorFlowError("FAILED_PRECONDITION", `Cannot ${attempt} ${this.name}: ${reason}`);
  }
}
