/**
 * Where a batch of matrices, on two axes or more, meets a single matrix, oneDNN joins the batch into one matrix.
 * If an axis has size 1 it can take the wrong strides for that, give wrong values and write past its output.
 */
import type { PartialShape } from "../../../meta/op_def.ts";
import { ONE_DNN_DTYPES, type Workaround } from "./workaround.ts";

const ELLIPSIS = "...";
const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"];

const isOne = (size: number) => size === 1;
const mayBeOne = (size: number) => size === 1 || size === -1;

/** Whether these batch shapes may be those of many matrices and of one. `null` is an unknown rank. */
function mayBeJoined(left: PartialShape, right: PartialShape): boolean {
  if (left?.every(isOne) || right?.every(mayBeOne) === false) return false;
  return !left || !right || left.length > 1 || right.length > 1;
}

/** oneDNN has no kernel for `BatchMatMulV3`. */
export const batchMatMul: Workaround = ({ attrs: { T, ...attrs } }, inputs, { shapeOf }) => {
  const { dtype } = inputs[0]!;
  if (!ONE_DNN_DTYPES.includes(dtype)) return undefined;
  const shapes = inputs.map((input) => shapeOf(input));
  // Only an axis of size 1 leaves strides in doubt, and every layout has the first axes first.
  if (shapes[0]?.slice(-3).some(mayBeOne) === false) return undefined;
  const [left, right] = shapes.map((shape) => shape?.slice(0, -2) ?? null);
  return mayBeJoined(left!, right!) ? ["BatchMatMulV3", inputs, { ...attrs, Tout: dtype }] : undefined;
};

/** An operand's sizes: those of its ellipsis, and those of the letters that both operands and the result have. */
function batchSizes(term: string, shape: PartialShape, isBatch: (letter: string) => boolean) {
  const [before = "", after] = term.split(ELLIPSIS);
  const end = (shape?.length ?? 0) - (after?.length ?? 0);
  const sizes = shape && [...shape.slice(0, before.length), ...shape.slice(end)];
  const named = [...(before + (after ?? ""))].flatMap((letter, i) =>
    isBatch(letter) ? [sizes?.[i] ?? -1] : [],
  );
  return { named, ellipsis: after === undefined ? [] : (shape?.slice(before.length, end) ?? null) };
}

/** Only the axes of an ellipsis broadcast, so the product is safe once the first operand has none. */
export const einsum: Workaround = ({ attrs }, inputs, emitter) => {
  const [x, y] = inputs;
  const equation = String(attrs.equation);
  const [, left, right, result] = /^([^,]*\.\.\.[^,]*),([^,]*)->(.*)$/.exec(equation) ?? [];
  if (!x || !y || result === undefined || !ONE_DNN_DTYPES.includes(x.dtype)) return undefined;
  const isBatch = (letter: string) => [left!, right!, result].every((term) => term.includes(letter));
  const a = batchSizes(left!, emitter.shapeOf(x), isBatch);
  const b = batchSizes(right!, emitter.shapeOf(y), isBatch);
  if (!result.includes(ELLIPSIS) || ![...a.named, ...b.named].every(mayBeOne)) return undefined;
  if (!mayBeJoined(a.ellipsis && [...a.ellipsis, ...a.named], b.ellipsis && [...b.ellipsis, ...b.named]))
    return undefined;

  if (a.ellipsis && b.ellipsis?.every(isOne)) {
    // With letters for the ellipses it is one product of matrices, which is also the quickest.
    const unused = LETTERS.filter((letter) => !equation.includes(letter));
    const [ofX, ofY] = [a.ellipsis, b.ellipsis].map(({ length }) => unused.splice(0, length).join(""));
    const ofResult = ofY!.slice(0, Math.max(0, ofY!.length - ofX!.length)) + ofX;
    const spelled = [ofX, ofY, ofResult].map((letters, i) =>
      [left!, right!, result][i]!.replace(ELLIPSIS, letters!),
    );
    return ["Einsum", [[x, y]], { equation: `${spelled[0]},${spelled[1]}->${spelled[2]}` }];
  }
  if (b.ellipsis?.every(isOne)) return ["Einsum", [[y, x]], { equation: `${right},${left}->${result}` }];
  // Either operand may turn out to be the single matrix, so the product is left to TensorFlow's own kernel.
  const wide = [x, y].map((input) => emitter.add("Cast", [input], { DstT: "float64" }));
  const product = emitter.add("Einsum", [wide], { equation });
  return ["Identity", [emitter.add("Cast", [product], { DstT: x.dtype })]];
};
