/** Turns an op's arguments into tensors: plain JS values take the dtype that the op needs. */
import { invalid } from "../../ffi/error.ts";
import { DTYPES, type DType, isDType } from "../../meta/dtypes.ts";
import { LIMITS } from "../../meta/limits.ts";
import { type AttrDef, isList } from "../../meta/op_def.ts";
import { show } from "../../meta/show.ts";
import { fits } from "../tensor/elements.ts";
import { type Flat, flatten, inContext } from "../tensor/flatten.ts";
import { AS_TENSOR, holdsOperand, Operand } from "../tensor/operand.ts";
import { Tensor } from "../tensor/tensor.ts";
import type { GivenAttrs, Plan } from "./plan.ts";
import { mode } from "./state.ts";

type Stack = (items: unknown[]) => Tensor;

/** An op's inputs with lists spread out, and the tensors that were made for them. */
export class Inputs {
  /** Plain values until the constructor has converted them. */
  readonly tensors: Tensor[] = [];
  /** The number of tensors in each arg. Absent for an op with no list input. */
  readonly counts: number[] | undefined;
  readonly #plan: Plan;
  readonly #given: GivenAttrs | undefined;
  readonly #made: Tensor[] = [];
  /** The arg of each tensor, and where each arg's tensors start. */
  readonly #args: number[] = [];
  readonly #starts: number[] = [];

  /** `stack` makes one tensor of an array that holds tensors, such as the shape `[x.dim(0), -1]`. */
  constructor(plan: Plan, args: readonly unknown[], given: GivenAttrs | undefined, stack: Stack) {
    this.#plan = plan;
    this.#given = given;
    this.counts = plan.hasListInput ? [] : undefined;
    const arity = plan.def.inputs.length;
    for (let arg = 0; arg < arity; arg++) this.#spread(arg, args[arg]);
    try {
      for (let at = 0; at < this.tensors.length; at++) this.#readOperand(at, stack);
      for (let arg = 0; arg < arity; arg++) this.#convert(arg);
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  dispose(): void {
    for (const tensor of this.#made) tensor.dispose();
  }

  #spread(arg: number, value: unknown): void {
    const { name, inputs } = this.#plan.def;
    const def = inputs[arg]!;
    if (value === undefined) {
      const all = inputs.map((input) => input.name).join(", ");
      throw invalid(`Cannot run ${name}: input ${def.name} is missing. Its inputs are ${all}`, name);
    }
    this.#starts.push(this.tensors.length);
    if (!isList(def)) {
      this.tensors.push(value as Tensor);
      this.#args.push(arg);
      this.counts?.push(1);
      return;
    }
    if (!Array.isArray(value) || value.length > LIMITS.listLength) {
      const wanted = `an array of ${Array.isArray(value) ? `at most ${LIMITS.listLength} ` : ""}tensors`;
      throw invalid(
        `Cannot run ${name}: input ${def.name} is a list, and takes ${wanted}, not ${show(value)}`,
        name,
      );
    }
    for (const item of value) {
      this.tensors.push(item);
      this.#args.push(arg);
    }
    this.counts!.push(value.length);
  }

  #replace(at: number, made: Tensor): void {
    this.tensors[at] = made;
    this.#made.push(made);
  }

  #readOperand(at: number, stack: Stack): void {
    const value: unknown = this.tensors[at];
    if (holdsOperand(value)) this.#replace(at, stack(value));
    if (value instanceof Tensor || !(value instanceof Operand)) return;
    const wantsResource =
      this.#plan.def.inputs[this.#args[at]!]!.dtype === "resource" || this.#askedDType(at) === "resource";
    this.#replace(at, value[AS_TENSOR](wantsResource));
  }

  /** Converts an arg's plain values. Their dtype is chosen once, unless each has its own. */
  #convert(arg: number): void {
    const eachHasItsOwn = this.#plan.typeAttrs[arg]?.type === "list(type)";
    let dtype: DType | undefined;
    for (let at = this.#starts[arg]!; this.#args[at] === arg; at++) {
      const value: unknown = this.tensors[at];
      if (value instanceof Tensor) continue;
      if (dtype === undefined || eachHasItsOwn) dtype = this.#dtypeFor(at);
      try {
        this.#replace(at, mode.executor.literal(value, dtype));
      } catch (error) {
        throw this.#blame(at, error);
      }
    }
  }

  /** The dtype that the caller's attrs ask of an input. */
  #askedDType(at: number): DType | undefined {
    const arg = this.#args[at]!;
    const attr = this.#plan.typeAttrs[arg];
    const asked = attr && this.#given?.[attr.name];
    const dtype = Array.isArray(asked) ? asked[at - this.#starts[arg]!] : asked;
    return isDType(dtype) ? dtype : undefined;
  }

  #dtypeFor(at: number): DType {
    const { def, typeAttrs } = this.#plan;
    const arg = this.#args[at]!;
    const attr = typeAttrs[arg];
    if (!attr) return def.inputs[arg]!.dtype!;
    const peers: number[] = [];
    if (attr.type !== "type") peers.push(at);
    else {
      for (let other = 0; other < this.tensors.length; other++) {
        if (typeAttrs[this.#args[other]!] !== attr) continue;
        if (this.tensors[other] instanceof Tensor) return this.tensors[other]!.dtype;
        peers.push(other);
      }
    }
    const asked = this.#askedDType(at);
    if (asked) return asked;
    const takesOnlyStrings = attr.allowed?.includes("string") === true && !attr.allowed.includes("uint8");
    const values = peers.map((peer) => this.#flatten(peer, takesOnlyStrings));
    return chooseDType(values, attr, def.name === "Cast");
  }

  #flatten(at: number, bytesAreStrings: boolean): Flat {
    try {
      return flatten(this.tensors[at], bytesAreStrings);
    } catch (error) {
      throw this.#blame(at, error);
    }
  }

  /** Names the input whose value is at fault. */
  #blame(at: number, error: unknown): unknown {
    const { name, inputs } = this.#plan.def;
    const arg = this.#args[at]!;
    const index = isList(inputs[arg]!) ? `[${at - this.#starts[arg]!}]` : "";
    return inContext(error, `run ${name}: input ${inputs[arg]!.name}${index}`, name);
  }
}

const FALLBACKS: readonly DType[] = ["int32", "int64", "float64"];

/** The dtype for plain values that share a type attr, where no tensor and no attr says. */
function chooseDType(values: readonly Flat[], attr: AttrDef, readsFloat64: boolean): DType {
  const typed = values.find((flat) => flat.typed);
  if (typed) return typed.natural!;
  const naturals = values.flatMap((flat) => flat.natural ?? []);
  const natural = naturals.find((dtype) => dtype !== "float32") ?? "float32";
  if (readsFloat64 && natural === "float32") return "float64";
  if (readsFloat64 && natural === "complex64") return "complex128";

  const allows = (dtype: DType) => attr.allowed?.includes(dtype) ?? true;
  const holds = (dtype: DType) => allows(dtype) && values.every((flat) => fits(flat, dtype));
  // A bigint is not rounded to a float, nor a 0 read as false, while any other dtype will do.
  const suits = (dtype: DType) =>
    holds(dtype) &&
    (natural === "int64" ? DTYPES[dtype].kind === "int" : natural === "bool" || dtype !== "bool");
  if (isDType(attr.default) && suits(attr.default)) return attr.default;
  if (allows(natural)) return natural;
  const others = [...FALLBACKS, ...(attr.allowed as DType[])];
  // If nothing holds them, converting to the likeliest dtype says which value is at fault.
  return others.find(suits) ?? others.find(holds) ?? others.find(allows)!;
}
