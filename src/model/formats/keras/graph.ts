/** The calls of a model in an order in which they can run, and running them. */
import { cannot, TensorFlowError } from "../../../../ffi/error.ts";
import { show } from "../../../../meta/show.ts";
import { refuse } from "../../../library/define.ts";
import { adopt, dispose, tidy } from "../../../tensor/scope.ts";
import { retain, Tensor } from "../../../tensor/tensor.ts";
import type { CallSpec, Dialect } from "./config/spec.ts";
import { type Fields, leaves, malformed, type Nest, refsIn, replacing, TensorRef } from "./config/values.ts";
import type { Result, Unit } from "./layers/adapter.ts";

/** One call of a layer. An input has no `call`. */
interface Node {
  readonly unit: Unit;
  readonly call: CallSpec | undefined;
  readonly reads: readonly TensorRef[];
}

/** A model's layers, each with its calls. */
export type Members = readonly { readonly unit: Unit; readonly calls: readonly CallSpec[] }[];

/** A small file can nest models that each call the next twice. */
const MAX_CALLS = 100_000;
const callCounts = new WeakMap<readonly Unit[], number>();
const callsIn = (unit: Unit): number =>
  unit.wrapped ? callsIn(unit.wrapped) : ((unit.members && callCounts.get(unit.members)) ?? 1);

export class LayerGraph {
  readonly dialect: Dialect;
  /** Those that the outputs need, in the file's order. */
  readonly units: readonly Unit[];
  readonly inputs: Nest<TensorRef>;
  readonly outputs: Nest<TensorRef>;
  readonly #members: Members;
  readonly #nodes: ReadonlyMap<string, readonly Node[]>;
  readonly #order: readonly Node[];
  /** For each node, those whose outputs nothing reads after it. */
  readonly #freed = new Map<Node, Node[]>();

  constructor(dialect: Dialect, members: Members, ports: Record<"inputs" | "outputs", Nest<TensorRef>>) {
    const nodesOf = ({ unit, calls }: Members[number]): Node[] =>
      unit.spec.className === "InputLayer"
        ? [{ unit, call: undefined, reads: [] }]
        : calls.map((call) => ({ unit, call, reads: refsIn([call.args, call.kwargs]) }));
    this.dialect = dialect;
    this.inputs = ports.inputs;
    this.outputs = ports.outputs;
    if (!leaves([this.inputs, this.outputs]).every((port) => port instanceof TensorRef))
      malformed("a model does not list its inputs and outputs");
    this.#members = members;
    this.#nodes = new Map(members.map((member) => [member.unit.spec.name, nodesOf(member)]));
    this.#order = this.#deepestFirst(this.#sorted());
    this.units = members.map(({ unit }) => unit);

    const lastReader = new Map<Node, Node>();
    for (const node of this.#order) for (const ref of node.reads) lastReader.set(this.#nodeOf(ref), node);
    for (const ref of leaves([this.inputs, this.outputs])) lastReader.delete(this.#nodeOf(ref));
    for (const node of this.#order) this.#freed.set(node, []);
    for (const [node, reader] of lastReader) this.#freed.get(reader)!.push(node);

    const count = this.#order.reduce((sum, { unit }) => sum + callsIn(unit), 0);
    if (count > MAX_CALLS) refuse(`it calls layers ${count} times or more, and the limit is ${MAX_CALLS}`);
    callCounts.set(this.units, count);
  }

  unitOf(ref: TensorRef): Unit {
    return this.#nodeOf(ref).unit;
  }

  /** How often a layer is called. */
  callsOf(name: string): number {
    return this.#nodes.get(name)?.length ?? 0;
  }

  /** The part that computes these outputs, with the inputs that they need. */
  upTo(outputs: Nest<TensorRef>): LayerGraph {
    const needed = new Set(this.#sorted(outputs).map(({ unit }) => unit));
    const isNeeded = (part: unknown) => refsIn(part).some((ref) => needed.has(this.unitOf(ref)));
    const pruned = (part: Nest<TensorRef>): Nest<TensorRef> => {
      if (part instanceof TensorRef) return part;
      if (Array.isArray(part)) return part.filter(isNeeded).map(pruned);
      const kept = Object.entries(part).filter(([, value]) => isNeeded(value));
      return Object.fromEntries(kept.map(([key, value]) => [key, pruned(value)]));
    };
    const members = this.#members.filter(({ unit }) => needed.has(unit));
    return new LayerGraph(this.dialect, members, { inputs: pruned(this.inputs), outputs });
  }

  /** `inputs` and `masks` are in the order of the leaves of `this.inputs`. Call it inside a `tidy`. */
  run(inputs: readonly Tensor[], masks: Result["masks"] = [], training = false): Result {
    const values = new Map<Node, Nest<Tensor>>();
    const maskMap = new Map<unknown, Tensor | undefined>();
    const store = (node: Node, { output, masks = [], unmasked = [] }: Result) => {
      for (const tensor of unmasked) maskMap.delete(tensor);
      values.set(node, output);
      for (const [i, tensor] of leaves(output).entries()) maskMap.set(tensor, masks[i]);
    };
    const resolve = <T>(value: unknown) =>
      replacing(value, (ref) => {
        if (!(ref instanceof TensorRef)) return undefined;
        const output =
          values.get(this.#nodeOf(ref)) ?? malformed(`${show(ref.layer)} is not among the inputs`);
        if (ref.output === undefined) return output;
        return leaves(output)[ref.output] ?? malformed(`${show(ref.layer)} has no output ${ref.output}`);
      }) as T;

    for (const [i, ref] of leaves(this.inputs).entries())
      store(this.#nodeOf(ref), owned({ output: inputs[i]!, masks: [masks[i]] }));
    for (const node of this.#order) {
      if (!node.call) continue;
      const kwargs = resolve<Fields>(node.call.kwargs);
      // Keras 3 records a call's `training`, and then overrides it.
      const isFixed = this.dialect !== "keras3" && typeof kwargs.training === "boolean";
      const call = {
        args: resolve<unknown[]>(node.call.args),
        kwargs,
        training: isFixed ? (kwargs.training as boolean) : training,
        maskOf: (tensor: unknown) => maskMap.get(tensor),
      };
      store(
        node,
        tidy(() => owned(named(node.unit, () => node.unit.run(call)))),
      );
      for (const done of this.#freed.get(node)!) dispose(values.get(done));
    }
    const output = resolve<Nest<Tensor>>(this.outputs);
    return { output, masks: leaves(output).map((tensor) => maskMap.get(tensor)) };
  }

  #nodeOf({ layer, call }: TensorRef): Node {
    const nodes = this.#nodes.get(layer) ?? malformed(`it has no layer ${show(layer)}`);
    // Early versions of Keras 3 also counted a layer's calls in other models.
    return nodes[nodes.length === 1 ? 0 : call] ?? malformed(`${show(layer)} has no call ${call}`);
  }

  /** The order in which Keras runs them. It matters where one layer takes a mask that another would see. */
  #deepestFirst(sorted: readonly Node[]): Node[] {
    const depths = new Map<Node, number>();
    for (const node of sorted.toReversed()) {
      const depth = depths.get(node) ?? 0;
      depths.set(node, depth);
      for (const input of node.reads.map((ref) => this.#nodeOf(ref)))
        depths.set(input, Math.max(depth + 1, depths.get(input) ?? 0));
    }
    return [...depths.keys()].sort((a, b) => depths.get(b)! - depths.get(a)!);
  }

  /** Depth first, with no recursion, as a model may be thousands of layers deep. */
  #sorted(outputs = this.outputs): Node[] {
    const [open, order] = [new Set<Node>(), new Set<Node>()];
    const stack = leaves(outputs)
      .map((ref) => this.#nodeOf(ref))
      .reverse();
    for (let node = stack.at(-1); node; node = stack.at(-1)) {
      if (open.delete(node) || order.has(node)) {
        order.add(stack.pop()!);
        continue;
      }
      open.add(node);
      for (const input of node.reads.map((ref) => this.#nodeOf(ref)).reverse()) {
        if (open.has(input)) malformed(`${show(input.unit.spec.name)} depends on itself`);
        if (!order.has(input)) stack.push(input);
      }
    }
    return [...order];
  }
}

/** New references, so that an output that is also an input has a mask and a lifetime of its own. */
function owned({ output, masks, unmasked }: Result): Result {
  const copy = (part: unknown) => (part instanceof Tensor ? adopt(retain(part)) : undefined);
  return { output: replacing(output, copy) as Nest<Tensor>, masks: masks?.map(copy), unmasked };
}

/** Completes "Cannot ..." in the errors of a model's layers. */
export const RUNNING = "run KerasModel";

/** Errors name the layer as the file does. That is in the reason, which an outer layer keeps. */
function named<T>({ spec }: Unit, run: () => T): T {
  try {
    return run();
  } catch (cause) {
    if (!(cause instanceof TensorFlowError)) throw cause;
    const reason = `in its ${spec.className} ${show(spec.name)}, ${cause.reason}`;
    throw cannot(RUNNING, reason, { code: cause.code, op: cause.op, cause });
  }
}
