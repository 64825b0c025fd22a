/** Finds a model's shapes by tracing it, which makes its weights and runs nothing else. */
import { cannot } from "../../../ffi/error.ts";
import { checkPartialShape } from "../../../meta/attrs.ts";
import { type DType, isDType } from "../../../meta/dtypes.ts";
import type { PartialShape } from "../../../meta/op_def.ts";
import { show } from "../../../meta/show.ts";
import type { TensorSpec } from "../../function/signature.ts";
import { Trace } from "../../function/trace.ts";
import { eagerly } from "../../ops/state.ts";
import { dispose, tensorsIn } from "../../tensor/scope.ts";
import { isRecord, leavesOf, type Structure, withLeaves } from "../../tensor/structure.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { type Module, modulesIn } from "../module.ts";
import { collectLosses } from "./penalties.ts";

/** The shape of an input, with null for a size that varies, or `{ dtype, shape }`, or several of these. */
export type InputSpec = Structure<readonly (number | null)[] | TensorSpec>;

/** Key of the dtype that a layer's input has by default. */
export const INPUT_DTYPE: unique symbol = Symbol("inputDtype");

/** The shapes of each layer's output: at the last `traceShapes`, or else at its first call. */
export const outputShapes: WeakMap<object, PartialShape[]> = new WeakMap();

let isTracing = false;

export function observe(layer: object, output: unknown): void {
  if (isTracing || !outputShapes.has(layer))
    outputShapes.set(layer, Array.from(tensorsIn(output), partialShapeOf));
}

/** That of the first layer in it. */
export function inputDtypeOf(module: Module): DType {
  const first = modulesIn(module).find(([, each]) => INPUT_DTYPE in each);
  return first ? Reflect.get(first[1], INPUT_DTYPE) : "float32";
}

const isSpec = (value: object): boolean =>
  Array.isArray(value)
    ? value.every((size) => size === null || typeof size !== "object")
    : isRecord(value) && typeof value.dtype === "string";

/** Notes the `outputShapes` of the module and of each layer that it calls. */
export function traceShapes(module: Module, input: InputSpec): void {
  const { name } = module.constructor;
  const refuse = (problem: string): never => {
    throw cannot(`build ${name}`, problem);
  };
  const { forward } = module as { forward?: unknown };
  if (typeof forward !== "function") throw cannot(`build ${name}`, "it has no forward method");
  const types = leavesOf(input, isSpec).map((leaf) => {
    const { dtype, shape = null } = (isRecord(leaf)
      ? leaf
      : { dtype: inputDtypeOf(module), shape: leaf ?? 0 }) as unknown as TensorSpec;
    if (!isDType(dtype)) refuse(`${show(dtype)} is not a dtype`);
    return { dtype, shape: checkPartialShape(shape, (problem) => refuse(`its input's shape ${problem}`)) };
  });
  const outer = isTracing;
  const captures = new Map<number, Tensor>();
  isTracing = true;
  try {
    using trace = eagerly(() => new Trace(name, types, { captures }));
    trace.run((params) => {
      observe(
        module,
        collectLosses(() => forward.call(module, withLeaves(input, params, isSpec), {})).result,
      );
      return [];
    });
  } finally {
    isTracing = outer;
    dispose([...captures.values()]);
  }
}
