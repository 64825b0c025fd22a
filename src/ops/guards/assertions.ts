/** Applies a guard to a node of a graph. What is known is checked now, and the rest by `Assert` nodes. */
import type { DType } from "../../../meta/dtypes.ts";
import { opDef } from "../../../meta/registry.ts";
import { toData } from "../../tensor/create.ts";
import type { Call, GivenAttrs } from "../plan.ts";
import { settle } from "../settle.ts";
import { type Guard, refusal, type Site } from "./site.ts";
import { type Argument, type Int, literalOf, Term, Value } from "./values.ts";

/** These give sizes or axes, whatever they are given. */
const COUNTS = /^(ShapeN?|Size|Rank|VariableShape|InvertPermutation|Where|StringSplit(V2)?)$/;
/** These give only elements of their inputs: of the first, or of all but an axis. */
const SELECTS = /^(Identity|Cast|StridedSlice|Slice|GatherV2|Reshape|Squeeze|ExpandDims|ReverseV2|Unpack)$/;
const JOINS = /^(Pack|ConcatV2)$/;
const DEEPEST = 8;

/** A tensor of a graph, native or decoded. */
export abstract class GraphValue extends Value {
  /** The node that gives it, unless it is fed. */
  abstract producer(): { readonly op: string; readonly inputs: readonly GraphValue[] } | undefined;

  /** A shape may be known in part, as when only the batch size is open. */
  override at(index: number): Int {
    const { op, inputs = [] } = this.producer() ?? {};
    const size = op === "Shape" ? inputs[0]?.dim(index) : undefined;
    return typeof size === "number" ? size : super.at(index);
  }

  override source(depth = 0): string | undefined {
    const { op, inputs = [] } = this.producer() ?? {};
    return op && SELECTS.test(op) && depth < DEEPEST ? inputs[0]?.source(depth + 1) : op;
  }

  override isCounts(depth = 0): boolean {
    const { op = "", inputs = [] } = this.producer() ?? {};
    if (COUNTS.test(op)) return true;
    if (depth === DEEPEST) return false;
    if (SELECTS.test(op)) return inputs[0]?.isCounts(depth + 1) ?? false;
    if (!JOINS.test(op)) return op === "Const" && (this.least as number) >= 0;
    return (op === "Pack" ? inputs : inputs.slice(0, -1)).every((input) => input.isCounts(depth + 1));
  }
}

/** Adds a node that waits for the nodes `after`. */
export type AddNode<V, N> = (call: Call, inputs: V[], after: N[]) => { node: N; outputs: readonly V[] };

/** Gives the node, if any, that the guarded one must wait for. Throws if that one is sure to abort. */
export function assertGuard<V extends GraphValue, N>(
  guard: Guard,
  { call, inputs }: { call: Site["call"]; inputs: readonly V[] },
  addNode: AddNode<V, N>,
): N | undefined {
  const added = new Map<unknown, V>();

  function add(op: string, args: readonly (V | V[])[], attrs: GivenAttrs, after: N[] = []) {
    const flat = args.flat() as V[];
    const counts = args.map((arg) => [arg].flat().length);
    return addNode(settle(opDef(op), flat, counts, attrs), flat, after);
  }

  function constant(value: unknown, dtype: DType): V {
    const key = `${dtype} ${JSON.stringify(value)}`;
    if (!added.has(key))
      added.set(key, add("Const", [], { value: toData(value, { dtype }), dtype }).outputs[0]!);
    return added.get(key)!;
  }

  function place(arg: Argument): V {
    if (!(arg instanceof Value)) return constant(...literalOf(arg));
    if (!(arg instanceof Term)) return arg as V;
    if (!added.has(arg)) {
      const args = arg.args.map((one) => (isList(one) ? one.list.map(place) : place(one)));
      added.set(arg, add(arg.op, args, arg.attrs).outputs[arg.output]!);
    }
    return added.get(arg)!;
  }

  const assertions: [holds: Term, parts: (string | Term)[]][] = [];
  const site: Site = {
    call,
    unless(holds) {
      if (holds === true) return undefined;
      return (problem) => {
        if (holds === false) throw refusal(site, problem);
        const [first, ...rest] = [problem].flat();
        assertions.push([holds, [`Cannot run ${call.def.name}: ${first}`, ...rest]]);
      };
    },
    ask: (op, args, attrs, output) => new Term(op, args, attrs, output),
    failureOf: () => undefined,
  };
  guard(site, inputs);

  // Each waits for the one before, so that the first mistake is the one reported.
  let last: N | undefined;
  for (const [holds, parts] of assertions) {
    const data = parts.map((part) => (part instanceof Term ? place(part) : constant(part, "string")));
    last = add("Assert", [place(holds), data], { summarize: 16 }, last ? [last] : []).node;
  }
  return last;
}

const isList = (arg: Term["args"][number]): arg is { list: readonly Argument[] } =>
  typeof arg === "object" && "list" in arg;
