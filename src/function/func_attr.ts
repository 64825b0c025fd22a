/** Runs an op that was given compiled functions in its `func` attrs. */

import { invalid } from "../../ffi/error.ts";
import { isList, type OpDef } from "../../meta/op_def.ts";
import { showShape } from "../../meta/show.ts";
import { currentBuilder } from "../graph/builder.ts";
import type { Inputs } from "../ops/bind.ts";
import { bind, dispatch } from "../ops/dispatch.ts";
import type { GivenAttrs, Plan } from "../ops/plan.ts";
import { splitByCounts } from "../ops/settle.ts";
import { compatibleShapes } from "../tensor/convert.ts";
import { group, tidy } from "../tensor/scope.ts";
import { isEager, type Tensor } from "../tensor/tensor.ts";
import type { Bound } from "./arguments.ts";
import { SizeReads } from "./forgotten_sizes.ts";
import * as roles from "./func_roles.ts";
import type { Program } from "./program.ts";
import { cachedSharedCaptures, SharedCaptures } from "./shared_captures.ts";
import type { InputSignature } from "./signature.ts";
import { Trace } from "./trace.ts";
import type { TraceCache } from "./trace_cache.ts";

/** What stands behind a compiled function. */
export interface CompiledState {
  readonly traces: TraceCache;
  readonly signature: InputSignature | undefined;
  readonly xla: boolean;
}

export const compiledStates: WeakMap<object, CompiledState> = new WeakMap();

/** One compiled function in an attr. `index` is its place in a list of functions. */
interface Use extends CompiledState {
  readonly attr: string;
  readonly index: number | undefined;
}

export function runWithFunctions(plan: Plan, args: readonly unknown[], given: GivenAttrs): unknown {
  const bound = bind(plan, args, given);
  let op: OpWithFunctions | undefined;
  try {
    op = new OpWithFunctions(plan.def, bound, given);
    return tidy(() => op!.run(plan));
  } finally {
    op?.dispose();
    bound.dispose();
  }
}

class OpWithFunctions {
  readonly #def: OpDef;
  readonly #inputs: roles.NamedInputs;
  readonly #types: Record<string, roles.Types>;
  readonly #attrs: Record<string, unknown>;
  readonly #held: Disposable[] = [];

  constructor(def: OpDef, { tensors, counts }: Inputs, given: GivenAttrs) {
    const lists = splitByCounts(tensors, counts ?? tensors.map(() => 1));
    this.#def = def;
    this.#inputs = Object.fromEntries(def.inputs.map(({ name }, i) => [name, lists[i]!]));
    this.#types = roles.typesOfInputs(this.#inputs);
    this.#attrs = { ...given };
  }

  run(plan: Plan): unknown {
    const def = this.#def;
    const stateLength = this.#inputs.input?.length;
    const uses = def.attrs.flatMap(({ name, type }) => (type.includes("func") ? this.#usesOf(name) : []));
    for (const [list, sharers] of Map.groupBy(uses, ({ attr }) => roles.listFor(def, attr))) {
      const compiled = sharers.filter((use): use is Use => "traces" in use);
      // A function of another kind would not expect the captures.
      if (compiled.length > 0) this.#bind(compiled, list, compiled.length === sharers.length);
    }
    const args = def.inputs.map((arg) => (isList(arg) ? this.#inputs[arg.name] : this.#inputs[arg.name]![0]));
    const outputs = dispatch(plan, args, this.#attrs);
    return roles.isLoop(def) ? group((outputs as Tensor[]).slice(0, stateLength)) : outputs;
  }

  dispose(): void {
    for (const held of this.#held) held[Symbol.dispose]();
  }

  #usesOf(attr: string): (Use | { attr: string })[] {
    const value = this.#attrs[attr];
    if (!Array.isArray(value)) return [{ attr, index: undefined, ...compiledStates.get(value as object) }];
    this.#attrs[attr] = [...value];
    return value.map((item, index) => ({ attr, index, ...compiledStates.get(item) }));
  }

  /** Puts TensorFlow functions in the place of compiled ones that share a list input. */
  #bind(uses: readonly Use[], list: string | undefined, mayAppend: boolean): void {
    // The one that changes the state goes first, since it settles the shapes that the others see.
    const ordered = uses.toSorted((a, b) => Number(b.attr === "body") - Number(a.attr === "body"));
    const programs = ordered.map((use) => this.#trace(use, list));
    const embeds = list === undefined || !mayAppend;
    if (embeds) programs.forEach((program, i) => void this.#checkEmbeddable(ordered[i]!, program));
    // Functions with no list in common need not have the same params.
    const families = embeds ? ordered.map((_, i) => [i]) : [ordered.map((_, i) => i)];
    for (const family of families) {
      const members = family.map((i) => ({ ...ordered[i]!, program: programs[i]! }));
      const shared = currentBuilder()
        ? new SharedCaptures(members, embeds)
        : cachedSharedCaptures(members, embeds);
      if (currentBuilder()) this.#held.push(shared);
      members.forEach((use, i) => void this.#place(use, shared, i));
      // Left to itself, a While claims that its state keeps the shapes that it starts with.
      if (/^(Stateless)?While$/.test(this.#def.name))
        this.#attrs.output_shapes ??= this.#types.input!.map(({ shape }) => shape);
      if (!embeds) this.#append(list, shared.traced.program.captures);
    }
  }

  #trace(use: Use, list: string | undefined): Program {
    const typesOf = (arg = "") => this.#types[arg] ?? [];
    const state = roles.stateFor(this.#def, use.attr);
    for (let knownReads = Infinity; ; ) {
      const leading = roles.leadingTypes(this.#def, use.attr, { inputs: this.#inputs, typesOf });
      const bound = this.#arguments(use, leading && [...leading, ...typesOf(list)]);
      const reads = new SizeReads(use.traces.name, knownReads);
      const { program } = reads.during(() => use.traces.get(bound));
      knownReads = reads.count;
      this.#held.push(program.hold());
      if (!state) return program;
      const before = typesOf(state);
      const isScan = this.#def.name === "ScanDataset";
      const next = isScan ? program.resultTypes.slice(0, before.length) : program.resultTypes;
      if (dtypes(next) !== dtypes(before))
        throw this.#error(use, `returns [${dtypes(next)}], and ${state} holds [${dtypes(before)}]`);
      this.#types[state] = roles.widen(before, next);
      if (use.signature || spell(typesOf(state)) === spell(before)) return program;
    }
  }

  #arguments(use: Use, types: roles.Types | undefined): Bound {
    const declared = use.signature?.unbound;
    if (declared) {
      const wanted = declared.types();
      const fits = (types: roles.Types) =>
        dtypes(types) === dtypes(wanted) &&
        types.every(({ shape }, i) => compatibleShapes(shape, wanted[i]!.shape));
      if (!types || fits(types)) return declared;
      throw this.#error(use, `has the signature (${spell(wanted)}), and would be passed (${spell(types)})`);
    }
    if (types)
      return {
        key: JSON.stringify(types),
        inputs: [],
        types: () => types,
        withInputs: (params) => [...params],
      };
    throw this.#error(
      use,
      "takes arguments whose types do not follow from the op. Give tf.compile a signature",
    );
  }

  #checkEmbeddable(use: Use, { captures }: Program): void {
    const live = captures.find((value) => !isEager(value) || /resource|variant/.test(value.dtype));
    if (!live) return;
    const what =
      live.dtype === "resource" ? "a Variable or another resource" : "a tensor that is not a constant";
    throw this.#error(use, `uses ${what}, and the op has no input to pass it by. Read its value beforehand`);
  }

  #place(use: Use, shared: SharedCaptures, i: number): void {
    const { attr, index } = use;
    const program = shared.traced.programs[i]!;
    const fn = program.function(attr === "body" && roles.isLoop(this.#def) ? "loop body" : "plain");
    // A tape that sees a replay of this op will need the program.
    const builder = currentBuilder();
    if (builder instanceof Trace) builder.keep(program.hold());
    if (index === undefined) this.#attrs[attr] = fn;
    else (this.#attrs[attr] as unknown[])[index] = fn;
    const returned = { types: program.resultTypes, element: shared.elements[i] };
    for (const [name, value] of Object.entries(roles.impliedAttrs(this.#def, this.#inputs, returned))) {
      this.#attrs[name] ??= value;
      if (name !== "output_shapes" && String(this.#attrs[name]) !== String(value))
        throw this.#error(use, `makes ${name} [${value}], not [${this.#attrs[name]}]`);
    }
  }

  #append(list: string, captures: readonly Tensor[]): void {
    const extend = (attr: string, more: unknown[]) => {
      const given = this.#attrs[attr];
      if (Array.isArray(given)) this.#attrs[attr] = [...given, ...more];
    };
    this.#inputs[list]!.push(...captures);
    extend(
      this.#def.inputs.find(({ name }) => name === list)!.typeListAttr!,
      captures.map(({ dtype }) => dtype),
    );
    if (roles.isLoop(this.#def) && (this.#attrs.output_shapes as unknown[] | undefined)?.length)
      extend(
        "output_shapes",
        captures.map(() => null),
      );
  }

  #error({ attr, traces }: Use, problem: string): Error {
    const { name } = this.#def;
    return invalid(`Cannot run ${name}: attr ${attr}: ${traces.name} ${problem}`, name);
  }
}

function dtypes(types: roles.Types): string {
  return types.map(({ dtype }) => dtype).join(", ");
}

function spell(types: roles.Types): string {
  return types.map(({ dtype, shape }) => `${dtype} ${showShape(shape)}`).join(", ");
}
