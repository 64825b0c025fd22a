/** Runs a saved graph's nodes as ops, while tracing. So tapes see them, and loops and branches have gradients. */
import { TensorFlowError } from "../../ffi/error.ts";
import { dtypeOfCode } from "../../meta/dtypes.ts";
import type { AttrValue, FunctionRef, OpDef } from "../../meta/op_def.ts";
import type { FunctionDef, NodeDef } from "../../meta/protos/mod.ts";
import { findOpDef, opDef } from "../../meta/registry.ts";
import { argumentsOf, attrsOf, byName, dataInputs } from "../graphdef/nodes.ts";
import { inOrder } from "../graphdef/order.ts";
import { parseTensorName, producerOf } from "../graphdef/tensor_names.ts";
import { call } from "../ops/ops.ts";
import { raw } from "../ops/raw.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { Variable } from "../variable/variable.ts";
import { traceBranches } from "./branch.ts";
import { traceLoop } from "./loop.ts";
import { Traced } from "./program.ts";

/** A Variable stands for a TF1 ref variable, and ops read it as they would the ref. */
export type Value = Tensor | Variable;

/** A node's outputs, flat and by output arg. */
interface Outputs {
  readonly flat: readonly Value[];
  readonly args?: Readonly<Record<string, Value | Value[]>>;
}

/**
 * May give a node's outputs, in place of running it. `tensorNamed` gives any tensor of the node's graph or function,
 * by the name that it had as Python traced it, or `undefined` if there is none.
 */
export type Override = (
  node: NodeDef,
  inputs: readonly Value[],
  tensorNamed: (tensor: string) => Tensor | undefined,
) => Tensor[] | undefined;

const TF1_CONTROL_FLOW = /^(Ref)?(Switch|Merge|Enter|Exit|NextIteration)$|^LoopCond$/;
const ASSIGNMENTS = { Assign: "assign", AssignAdd: "assignAdd", AssignSub: "assignSub" } as const;

/** Why an op cannot be traced, if it cannot. */
export function obstacle(op: string): string | undefined {
  if (TF1_CONTROL_FLOW.test(op)) return `TF1 control flow (${op})`;
  const def = findOpDef(op);
  const usesRefs = def && [...def.inputs, ...def.outputs].some((arg) => arg.isRef);
  const isHandled = /^Variable(V2)?$/.test(op) || op in ASSIGNMENTS || findOpDef(`Resource${op}`);
  return usesRefs && !isHandled ? `the ref-typed op ${op}` : undefined;
}

const read = (value: Value): Tensor => (value instanceof Variable ? value.read() : value);
const truth = (value: Tensor): Tensor =>
  value.dtype === "bool" && value.rank === 0 ? value : raw.ToBool(value);

export class Interpreter implements Disposable {
  readonly #functions: ReadonlyMap<string, FunctionDef>;
  /** The functions that ops such as `MapDataset` name, traced under names of their own. */
  readonly #named = new Map<string, Traced>();
  readonly #prefix: string;
  readonly #override: Override | undefined;

  /** `prefix` goes before each `shared_name`, so that two loads of a model never meet. */
  constructor(functions: readonly FunctionDef[], prefix: string, override?: Override) {
    this.#functions = new Map(functions.map((fn) => [fn.signature!.name, fn]));
    this.#override = override;
    this.#prefix = prefix;
  }

  /** Runs `targets`, and gives the values of `outputs`. `given` supplies the inputs that it knows. */
  run(
    nodes: ReadonlyMap<string, NodeDef>,
    {
      outputs,
      targets = [],
      given,
    }: { outputs: readonly string[]; targets?: readonly string[]; given(input: string): Value | undefined },
  ): Tensor[] {
    const done = new Map<string, Outputs>();
    const resolve = (input: string): Value => {
      const known = given(input);
      if (known) return known;
      const { node, arg, index } = parseTensorName(input);
      const { flat, args } = done.get(node)!;
      return args && arg !== undefined ? [args[arg]!].flat()[index]! : flat[index]!;
    };
    const isKnown = (input: string) =>
      done.has(producerOf(input)) || given(input.replace("^", "")) !== undefined;
    const compute = (roots: readonly string[]): void => {
      for (const node of inOrder(nodes, roots, isKnown)) {
        if (done.has(node.name)) continue;
        const inputs = dataInputs(node).map(resolve);
        const flat = this.#override?.(node, inputs, tensorNamed);
        done.set(node.name, flat ? { flat } : this.node(node, inputs));
      }
    };
    const tensorNamed = (tensor: string): Tensor | undefined => {
      const node = producerOf(tensor);
      if (nodes.has(node)) compute([tensor]);
      // A function's parameter is named after its placeholder, in lower case.
      const value = nodes.has(node) ? resolve(tensor) : given(node.toLowerCase().replace(/\W/g, "_"));
      return value && read(value);
    };
    compute([...targets.map((target) => `^${target}`), ...outputs]);
    return outputs.map((output) => read(resolve(output)));
  }

  /** Runs a function of the library. */
  call(name: string, args: readonly Value[]): Tensor[] {
    const { signature, node_def, ret, control_ret } = this.#function(name);
    const params = new Map(signature!.input_arg.map((arg, i) => [arg.name, args[i]!]));
    return this.run(byName(node_def), {
      outputs: signature!.output_arg.map((arg) => ret[arg.name]!),
      targets: Object.values(control_ret),
      given: (input) => params.get(input),
    });
  }

  node(node: NodeDef, inputs: readonly Value[]): Outputs {
    const { op } = node;
    const fn = this.#functions.get(op);
    if (fn) {
      const flat = this.call(op, inputs);
      return {
        flat,
        args: Object.fromEntries(fn.signature!.output_arg.map(({ name }, i) => [name, flat[i]!])),
      };
    }
    const [first, ...rest] = inputs;
    const callee = (attr: string) => node.attr[attr]!.func!.name;
    const choose = (selector: Tensor, names: string[]) =>
      traceBranches(
        selector,
        names.map((name) => () => this.call(name, rest)),
      );
    switch (op.replace(/^State(less|ful)(?=(If|Case|While|PartitionedCall)$)/, "")) {
      case "NoOp":
        return { flat: [] };
      case "Identity":
        return { flat: [read(first!)] };
      case "PartitionedCall":
        return { flat: this.call(callee("f"), inputs) };
      case "If":
        return { flat: choose(truth(read(first!)), [callee("then_branch"), callee("else_branch")]) };
      case "Case":
        return {
          flat: choose(
            read(first!),
            node.attr.branches!.list!.func.map(({ name }) => name),
          ),
        };
      case "While":
        return { flat: this.#loop(callee("cond"), callee("body"), inputs.map(read)) };
      case "Placeholder":
        throw new TensorFlowError(
          "INVALID_ARGUMENT",
          `Cannot trace the model: nothing feeds ${JSON.stringify(node.name)}`,
        );
      default:
        return first instanceof Variable && opDef(op).inputs[0]!.isRef
          ? this.#update(node, first, rest)
          : this.#op(node, opDef(op), inputs);
    }
  }

  #op(node: NodeDef, def: OpDef, inputs: readonly Value[]): Outputs {
    const attrs: Record<string, unknown> = { ...attrsOf(node, def) };
    for (const { name, type } of def.attrs) {
      if (type === "func" && attrs[name]) attrs[name] = this.#byName((attrs[name] as FunctionRef).name);
    }
    const shared = attrs.shared_name || (attrs.use_node_name_sharing && node.name);
    if (shared) attrs.shared_name = this.#prefix + shared;
    const outputs = call(def.name, argumentsOf(def, attrs as Record<string, AttrValue>, inputs), attrs) as (
      | Tensor
      | Tensor[]
    )[];
    return {
      flat: outputs.flat(),
      args: Object.fromEntries(def.outputs.map(({ name }, i) => [name, outputs[i]!])),
    };
  }

  /** An op that changes a ref variable, done on the resource variable that stands for it. */
  #update(node: NodeDef, variable: Variable, rest: readonly Value[]): Outputs {
    const method = ASSIGNMENTS[node.op as keyof typeof ASSIGNMENTS];
    if (method) variable[method](rest[0]!);
    else this.#op(node, opDef(`Resource${node.op}`), [variable, ...rest]);
    return { flat: [variable.read()] };
  }

  /** What the body hands on unchanged, such as a weight, is captured instead of being carried as state. */
  #loop(condition: string, body: string, inputs: readonly Tensor[]): Tensor[] {
    const { signature, node_def, ret } = this.#function(body);
    const nodes = byName(node_def);
    const sourceOf = (input: string): string => {
      const node = nodes.get(producerOf(input));
      return node?.op === "Identity" ? sourceOf(node.input[0]!) : input;
    };
    const varies = inputs.map(
      ({ dtype }, i) =>
        dtype !== "resource" &&
        sourceOf(ret[signature!.output_arg[i]!.name]!) !== signature!.input_arg[i]!.name,
    );
    const merged = (state: readonly Tensor[]): Tensor[] => {
      let next = 0;
      return inputs.map((input, i) => (varies[i] ? state[next++]! : input));
    };
    const carried = (all: readonly Tensor[]) => all.filter((_, i) => varies[i]);
    return merged(
      traceLoop(carried(inputs), {
        condition: (state) => truth(this.call(condition, merged(state))[0]!),
        body: (state) => carried(this.call(body, merged(state))),
      }),
    );
  }

  #byName(name: string): unknown {
    if (!this.#named.has(name)) {
      const types = this.#function(name).signature!.input_arg.map((arg) => ({
        dtype: dtypeOfCode(arg.type)!,
        shape: null,
      }));
      this.#named.set(name, new Traced(name, [(params) => this.call(name, params)], { types }));
    }
    return this.#named.get(name)!.program.function();
  }

  #function(name: string): FunctionDef {
    const fn = this.#functions.get(name);
    if (fn) return fn;
    throw new TensorFlowError(
      "DATA_LOSS",
      `Cannot trace the model: it has no function ${JSON.stringify(name)}`,
    );
  }

  [Symbol.dispose](): void {
    for (const traced of this.#named.values()) traced[Symbol.dispose]();
  }
}
