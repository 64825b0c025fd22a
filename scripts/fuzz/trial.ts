/** One call of an op as plain data, which can be logged before it is made. */
import * as tf from "../../mod.ts";
import { type Args, WAYS, type WayName } from "./ways.ts";

/** A tensor. Its values repeat to fill the shape. */
export interface Operand {
  readonly dtype: tf.DType;
  readonly shape: readonly number[];
  readonly values: readonly (number | string)[];
  /** Makes it a handle of this kind, which holds the tensor. */
  readonly within?: keyof typeof HANDLES;
}

export interface Trial {
  readonly op: string;
  readonly inputs: Readonly<Record<string, Operand | Operand[]>>;
  readonly attrs: Readonly<Record<string, unknown>>;
}

const first = (op: string, inputs: unknown[], attrs = {}) => tf.call(op, inputs as [], attrs)[0] as tf.Tensor;

const HANDLES = {
  variable(x: tf.Tensor) {
    const handle = first("VarHandleOp", [], { dtype: x.dtype, shape: x.shape });
    first("AssignVariableOp", [handle, x]);
    return handle;
  },
  table: (x: tf.Tensor) =>
    first("AnonymousMutableHashTable", [], { key_dtype: "int64", value_dtype: x.dtype }),
  array: (x: tf.Tensor) => first("TensorArrayV3", [2], { dtype: x.dtype }),
  list: (x: tf.Tensor) => first("TensorListFromTensor", [x, tf.tensor(-1, { dtype: "int32" })]),
  matrix: (x: tf.Tensor) => first("DenseToCSRSparseMatrix", [x, first("Where", [x])]),
  optional: (x: tf.Tensor) => first("OptionalFromValue", [[x]]),
  writer() {
    const handle = first("SummaryWriter", []);
    first("CreateSummaryFileWriter", [handle, "logs", 1, 1, ""]);
    return handle;
  },
  /** Closed, so that nothing waits for more. */
  queue(x: tf.Tensor) {
    const handle = first("FIFOQueueV2", [], { component_types: [x.dtype], shapes: [x.shape] });
    first("QueueEnqueueV2", [handle, [x]]);
    first("QueueCloseV2", [handle]);
    return handle;
  },
  iterator(x: tf.Tensor) {
    const element = { output_types: [x.dtype], output_shapes: [x.shape] };
    const handle = first("AnonymousIteratorV3", [], element);
    first("MakeIterator", [first("TensorDataset", [[x]], { output_shapes: [x.shape] }), handle]);
    return handle;
  },
  reader: () => first("TextLineReaderV2", []),
  accumulator: (x: tf.Tensor) =>
    first("ResourceConditionalAccumulator", [], { dtype: x.dtype, shape: x.shape }),
  dataset: (x: tf.Tensor) => first("TensorDataset", [[x]], { output_shapes: [x.shape] }),
};

export const sizeOf = (shape: readonly number[]): number => shape.reduce((a, b) => a * b, 1);

function tensorOf({ dtype, shape, values, within }: Operand): tf.Tensor {
  const flat = Array.from({ length: sizeOf(shape) }, (_, i) => {
    const value = values[i % values.length] ?? 0;
    if (dtype === "string") return Uint8Array.from(String(value), (char) => char.charCodeAt(0));
    return dtype === "bool" ? Boolean(value) : value;
  });
  const x = tf.tensor(flat as number[], { dtype, shape });
  return within ? HANDLES[within](x) : x;
}

/** Whether its `shape` input is so large that the work would be taken for a hang. */
export function asksTooMuch({ inputs: { shape: arg } }: Trial): boolean {
  if (!arg || Array.isArray(arg)) return false;
  const sizes = Array.from({ length: sizeOf(arg.shape) }, (_, i) =>
    Number(arg.values[i % arg.values.length]),
  );
  return sizeOf(sizes) > 2 ** 20;
}

export function argsOf({ op, inputs }: Trial): Args {
  return tf
    .opDef(op)
    .inputs.map(({ name }) => inputs[name]!)
    .map((arg) => (Array.isArray(arg) ? arg.map(tensorOf) : tensorOf(arg)));
}

/** Whether the op gave a result. Anything else but an error ends the process, which is the finding. */
export function attempt(trial: Trial, way: WayName): boolean {
  try {
    tf.tidy(() => void WAYS[way](trial.op, argsOf(trial), trial.attrs));
    return true;
  } catch {
    return false;
  }
}

function showOperand(arg: Operand | Operand[]): string {
  if (Array.isArray(arg)) return `(${arg.map(showOperand).join(" ")})`;
  const values = /int/.test(arg.dtype) && sizeOf(arg.shape) > 0 ? `=${arg.values.slice(0, 6)}` : "";
  return `${arg.within ? `${arg.within} of ` : ""}${arg.dtype}[${arg.shape}]${values}`;
}

export function showTrial({ inputs, attrs }: Trial): string {
  const args = Object.entries(inputs).map(([name, arg]) => `${name}: ${showOperand(arg)}`);
  return `${args.join(", ")} ${JSON.stringify(attrs)}`;
}
