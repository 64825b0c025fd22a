/** What can be told of the tensors of a GraphDef or a FunctionDef without importing it. */
import { DTYPES, type DType, dtypeOfCode } from "../../../meta/dtypes.ts";
import type { PartialShape } from "../../../meta/op_def.ts";
import { encode, type Messages, type NodeDef } from "../../../meta/protos/mod.ts";
import { findOpDef } from "../../../meta/registry.ts";
import { decodeTensorProto } from "../../../meta/tensor_proto.ts";
import { GraphValue } from "../../ops/guards/assertions.ts";
import type { Contents, Integers } from "../../ops/guards/values.ts";
import { byName, dataInputs } from "../nodes.ts";
import { shapeFromProto } from "../shapes.ts";
import { canonical, parseTensorName } from "../tensor_names.ts";
import { inferShape } from "./infer_shape.ts";

/** What is known of a tensor that comes from outside: an argument, or one that is fed or replaced. */
export interface Given {
  /** Absent where the graph's own word for it holds. */
  readonly shape?: PartialShape;
  readonly contents?: Contents;
}

/** Inference gives up at this depth, so that a long chain cannot overflow the stack. */
const DEEPEST = 200;

export class Body {
  readonly nodes: ReadonlyMap<string, NodeDef>;
  readonly #given: ReadonlyMap<string, Given>;
  /** The shapes that were noted on the nodes do not hold once a tensor is replaced. */
  readonly #trustsNotes: boolean;
  readonly #shapes = new Map<string, PartialShape>();
  #depth = 0;

  constructor(nodes: readonly NodeDef[], given: ReadonlyMap<string, Given>) {
    this.nodes = byName(nodes);
    this.#given = given;
    this.#trustsNotes = ![...given].some(
      ([name, { shape }]) => shape !== undefined && this.nodes.has(parseTensorName(name).node),
    );
  }

  given(tensor: string): Given | undefined {
    return this.#given.get(canonical(tensor));
  }

  /** The node that gives a tensor's value. */
  producer(tensor: string): NodeDef | undefined {
    return this.given(tensor) ? undefined : this.nodes.get(parseTensorName(tensor).node);
  }

  shape(tensor: string): PartialShape {
    let shape = this.#shapes.get(tensor);
    if (shape === undefined) shape = this.given(tensor)?.shape;
    if (shape !== undefined) return shape;
    const { node: name, arg, index } = parseTensorName(tensor);
    const node = this.nodes.get(name);
    if (!node || this.#depth === DEEPEST) return null;
    // Only a list, which few ops have beside other outputs, would shift the args that follow it.
    const outputs = arg === undefined ? [] : (findOpDef(node.op)?.outputs ?? []);
    const position =
      index +
      Math.max(
        0,
        outputs.findIndex((output) => output.name === arg),
      );
    const isShifted = outputs.slice(0, position - index).some((one) => one.numberAttr ?? one.typeListAttr);
    const noted = this.#trustsNotes && !isShifted && node.attr._output_shapes?.list?.shape[position];
    this.#shapes.set(tensor, null);
    this.#depth++;
    shape = (noted ? shapeFromProto(noted) : null) ?? (position === 0 ? inferShape(node, this) : null);
    this.#depth--;
    this.#shapes.set(tensor, shape);
    return shape;
  }

  contents(handle: string): Contents | undefined {
    const attr = this.producer(handle)?.attr;
    const typeOf = (name: string) => dtypeOfCode(attr?.[name]?.type ?? 0);
    const dtype = typeOf("value_dtype") ?? (attr?.shared_name ? typeOf("dtype") : undefined);
    if (!dtype) return this.given(handle)?.contents;
    return { dtype, shape: shapeFromProto(attr!.shape?.shape), keys: typeOf("key_dtype") };
  }
}

export function argumentsOfFunction({
  signature,
  arg_attr,
  attr,
}: Messages["FunctionDef"]): Map<string, Given> {
  const entries = (signature?.input_arg ?? []).map(({ name, handle_data }, i): [string, Given] => {
    const noted = arg_attr[i]?.attr._output_shapes?.list?.shape[0] ?? attr._input_shapes?.list?.shape[i];
    const [held] = handle_data;
    const dtype = held && handle_data.length === 1 ? dtypeOfCode(held.dtype) : undefined;
    const contents = dtype && { dtype, shape: shapeFromProto(held!.shape) };
    return [name, { shape: shapeFromProto(noted), contents }];
  });
  return new Map(entries);
}

export class NamedValue extends GraphValue {
  readonly name: string;
  readonly dtype: DType;
  readonly #body: Body;

  constructor(body: Body, name: string, dtype: DType) {
    super();
    this.#body = body;
    this.name = name;
    this.dtype = dtype;
  }

  get shape(): PartialShape {
    return this.#body.shape(this.name);
  }

  override elements(): Integers | undefined {
    let node = this.#body.producer(this.name);
    for (let depth = 0; node && /^(Identity|Enter)$/.test(node.op) && depth < DEEPEST; depth++)
      node = this.#body.producer(node.input[0] ?? "");
    const tensor = node?.op === "Const" && node.attr.value?.tensor;
    if (!tensor || ![DTYPES.int32.code, DTYPES.int64.code].includes(tensor.dtype)) return undefined;
    const { dtype, content } = decodeTensorProto(encode("TensorProto", tensor));
    const { buffer } = content as Uint8Array;
    return dtype === "int32" ? new Int32Array(buffer) : new BigInt64Array(buffer);
  }

  override contents(): Contents | undefined {
    return this.#body.contents(this.name);
  }

  producer(): { op: string; inputs: NamedValue[] } | undefined {
    const node = this.#body.producer(this.name);
    return (
      node && {
        op: node.op,
        inputs: dataInputs(node).map((name) => new NamedValue(this.#body, name, this.dtype)),
      }
    );
  }
}
