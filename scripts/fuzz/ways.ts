/** The ways in which an op can be reached. Each takes a call's tensors, and gives its outputs, flat. */
import { encodeAttr } from "../../meta/attr_value.ts";
import { decode, encode } from "../../meta/protos/mod.ts";
import * as tf from "../../mod.ts";
import { settle } from "../../src/ops/settle.ts";

export type Args = readonly (tf.Tensor | tf.Tensor[])[];
type Attrs = Readonly<Record<string, unknown>>;
type Way = (op: string, args: Args, attrs: Attrs) => tf.Tensor[];

const eager: Way = (op, args, attrs) =>
  tf.call(op, args as [], attrs as Record<string, never>).flat() as tf.Tensor[];

/** The op's outputs are the function's result. `forget` gives what the trace is told of each shape. */
function compiled(forget: (shape: readonly number[]) => readonly number[] | null): Way {
  return (op, args, attrs) => {
    const passed = args.flat().filter(({ dtype }) => dtype !== "resource");
    const signature = [passed.map(({ dtype, shape }) => ({ dtype, shape: forget(shape) }))];
    using fn = tf.compile((params: tf.Tensor[]) => eager(op, withParams(args, params), attrs), { signature });
    return fn(passed);
  };
}

/** Resources are captured, as Variables and tables are. */
function withParams(args: Args, params: readonly tf.Tensor[]): Args {
  const rest = [...params];
  const next = (x: tf.Tensor) => (x.dtype === "resource" ? x : rest.shift()!);
  return args.map((arg) => (Array.isArray(arg) ? arg.map(next) : next(arg)));
}

/** A GraphDef that no builder has seen, in which each input is a placeholder of unknown rank. */
const loaded: Way = (op, args, attrs) => {
  const flat = args.flat();
  const counts = args.map((arg) => [arg].flat().length);
  const call = settle(tf.opDef(op), flat, counts, attrs);
  const attr = call.def.attrs.map(({ name, type }) => [
    name,
    decode("AttrValue", encodeAttr(type, call.attrs[name]!)),
  ]);
  const input = flat.map((_, i) => `x${i}`);
  const placeholders = flat.map(({ dtype }, i) => ({
    name: input[i],
    op: "Placeholder",
    attr: { dtype: decode("AttrValue", encodeAttr("type", dtype)) },
  }));
  const node = [...placeholders, { name: "y", op, input, attr: Object.fromEntries(attr) }];
  using graph = tf.Graph.from(encode("GraphDef", { node, versions: { producer: 100 } }));
  using session = new tf.Session(graph);
  const feeds = flat.map((x, i) => [input[i]!, x] as const);
  const fetches = call.outputTypes.flatMap((dtype, i) => (dtype === "resource" ? [] : `y:${i}`));
  return session.run(fetches, feeds, { targets: ["y"] });
};

export const WAYS = {
  eager,
  compiled: compiled((shape) => shape),
  "unknown-sizes": compiled((shape) => shape.map(() => -1)),
  "unknown-ranks": compiled(() => null),
  loaded,
} satisfies Record<string, Way>;

export type WayName = keyof typeof WAYS;
