/** Puts the weights back into the constants that the converter emptied. */
import { DTYPES, type DType, dtypeOfCode } from "../../../../meta/dtypes.ts";
import type { TensorData } from "../../../../meta/op_def.ts";
import { create, encode, type NodeDef, type TensorProto } from "../../../../meta/protos/mod.ts";
import { show, showShape } from "../../../../meta/show.ts";
import { attrValue, typeAttr } from "../../../graphdef/edit.ts";
import { shapeFromProto, shapeProto } from "../../../graphdef/shapes.ts";
import { raw } from "../../../ops/raw.ts";
import { eagerly } from "../../../ops/state.ts";
import { fromBytes } from "../../../tensor/create.ts";
import { damaged } from "../../read_message.ts";

const sizeOf = (shape: readonly number[]) => shape.reduce((product, size) => product * size, 1);

/** Changes the nodes in place. */
export function fillConstants(
  nodes: readonly NodeDef[],
  weights: ReadonlyMap<string, TensorData>,
  file: string,
): void {
  for (const { name, op, attr } of nodes) {
    if (op !== "Const") continue;
    const [weight, stated] = [weights.get(name), attr.value?.tensor];
    if (!weight) {
      if (stated && isComplete(stated)) continue;
      throw damaged(file, `its weightsManifest lacks the weight ${show(name)}`);
    }
    // TensorFlow.js has few dtypes, so a weight may be stored in a narrower one than its node's.
    const dtype = dtypeOfCode(attr.dtype?.type ?? stated?.dtype ?? 0) ?? weight.dtype;
    const shape = shapeFromProto(stated?.tensor_shape) ?? [];
    const isMismatched =
      (shape.length > 0 && sizeOf(shape) !== sizeOf(weight.shape)) ||
      (dtype === "string") !== (weight.dtype === "string");
    if (isMismatched) {
      const [stored, wanted] = [`${weight.dtype} ${showShape(weight.shape)}`, `${dtype} ${showShape(shape)}`];
      throw damaged(
        file,
        `the weight ${show(name)} is ${stored} in its manifest, and ${wanted} in its graph`,
      );
    }
    attr.dtype = typeAttr(dtype);
    attr.value = attrValue({ tensor: { dtype: DTYPES[dtype].code, tensor_shape: shapeProto(weight.shape) } });
    const tensor = attr.value.tensor!;
    if (weight.content instanceof Uint8Array) tensor.tensor_content = widened(weight, dtype);
    else tensor.string_val = [...weight.content];
  }
}

/** Whether it holds values of its own, or needs none. */
function isComplete(tensor: TensorProto): boolean {
  const { dtype, tensor_shape } = tensor;
  if (shapeFromProto(tensor_shape)?.includes(0)) return true;
  const empty = create("TensorProto", { dtype, tensor_shape });
  return encode("TensorProto", tensor).length > encode("TensorProto", empty).length;
}

function widened({ dtype, shape, content }: TensorData, wanted: DType): Uint8Array {
  if (dtype === wanted) return content as Uint8Array;
  return eagerly(() => {
    using narrow = fromBytes(content as Uint8Array, { dtype, shape });
    using wide = raw.Cast(narrow, { DstT: wanted });
    return wide.bytes();
  });
}
