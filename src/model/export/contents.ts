/** All that a model is made of: its signatures, and whatever they capture. */
import { parse } from "node:path";
import { invalid } from "../../../ffi/error.ts";
import { type Program, Traced } from "../../function/program.ts";
import { constant } from "../../graph/constants.ts";
import { UniqueNames } from "../../graphdef/unique_names.ts";
import type { HandleContents } from "../../tensor/backing.ts";
import { backingOf, eagerValueOf, type Tensor } from "../../tensor/tensor.ts";
import { variableOf } from "../../variable/variable.ts";
import { originOf, type ResourceOrigin } from "../origins.ts";
import { type SignatureSpec, type TracedSignature, traceSignature } from "./signatures.ts";
import { tableContents } from "./tables.ts";

export interface VariablePart {
  readonly kind: "variable";
  readonly name: string;
  readonly handle: Tensor;
  readonly contents: HandleContents;
  readonly checkpointKey: string;
}

export interface AssetPart {
  readonly kind: "asset";
  readonly path: string;
  /** In the `assets` folder. */
  readonly filename: string;
}

export interface ConstantPart {
  readonly kind: "constant";
  readonly value: Tensor;
}

export interface ResourcePart {
  readonly kind: "resource";
  readonly create: Closure;
  readonly initialize: Closure;
}

export type Part = VariablePart | AssetPart | ConstantPart | ResourcePart;

/** A program, and the part that stands for each of its captures. */
export interface Closure {
  readonly program: Program;
  readonly captures: Part[];
}

export interface SignaturePart extends Closure, Omit<TracedSignature, "traced"> {
  readonly name: string;
}

/** Use it inside a `tidy`. */
export class Contents implements Disposable {
  readonly signatures: SignaturePart[] = [];
  readonly variables: VariablePart[] = [];
  readonly assets: AssetPart[] = [];
  readonly constants: ConstantPart[] = [];
  /** Each comes after those that it is made from. */
  readonly resources: ResourcePart[] = [];
  /** By a tensor's allocation, or an asset's path. */
  readonly #known = new Map<object | string, Part>();
  readonly #variableNames = new UniqueNames();
  /** Some file systems ignore case. */
  readonly #filenames = new UniqueNames([], { keyOf: (name) => name.toLowerCase() });
  readonly #traces: Traced[] = [];

  /** Traces all the signatures, then lets `declare` name parts before their captures are added. */
  addSignatures(specs: Readonly<Record<string, SignatureSpec>>, declare: () => void): void {
    for (const [name, spec] of Object.entries(specs)) {
      const { traced, inputs, outputs } = traceSignature(name, spec);
      this.#traces.push(traced);
      this.signatures.push({ name, inputs, outputs, program: traced.program, captures: [] });
    }
    declare();
    for (const signature of this.signatures) this.#addCaptures(signature);
  }

  /** The part for an eager tensor. `name` is for a variable that is new here. */
  add(tensor: Tensor, name?: string): Part {
    const origin = originOf(tensor);
    const key = origin?.kind === "asset" ? origin.path : eagerValueOf(tensor, "save").allocation;
    const known = this.#known.get(key);
    if (known) return known;
    const enter = <P extends Part>(part: P, list: P[] = []): P => {
      this.#known.set(key, part);
      list.push(part);
      return part;
    };
    if (origin?.kind === "asset") return enter(this.#asset(origin.path), this.assets);
    if (tensor.dtype === "variant") {
      throw invalid(
        "Cannot save a model: it captures a variant tensor, which holds a C++ object. Make that inside the signature's function",
      );
    }
    if (tensor.dtype !== "resource") return enter({ kind: "constant", value: tensor }, this.constants);
    if (!origin && backingOf(tensor).contents) return enter(this.#variable(tensor, name), this.variables);
    const resource = enter(this.#resource(tensor, origin ?? tableContents(tensor)));
    this.#addCaptures(resource.create);
    this.#addCaptures(resource.initialize);
    this.resources.push(resource);
    return resource;
  }

  [Symbol.dispose](): void {
    for (const traced of this.#traces) traced[Symbol.dispose]();
  }

  #addCaptures({ program, captures }: Closure): void {
    for (const captured of program.captures) captures.push(this.add(captured));
  }

  #asset(path: string): AssetPart {
    const { name, ext } = parse(path);
    return { kind: "asset", path, filename: this.#filenames.claim(name, ext) };
  }

  #variable(handle: Tensor, name: string | undefined): VariablePart {
    return {
      kind: "variable",
      name: this.#variableNames.claim(name || variableOf(handle)?.name || "Variable"),
      handle,
      contents: backingOf(handle).contents!,
      checkpointKey: `variables/${this.variables.length}/.ATTRIBUTES/VARIABLE_VALUE`,
    };
  }

  #resource(handle: Tensor, origin: ResourceOrigin): ResourcePart {
    const closure = (name: string, body: () => Tensor): Closure => {
      const traced = new Traced(name, [() => [body()]]);
      this.#traces.push(traced);
      return { program: traced.program, captures: [] };
    };
    const initialize = () => {
      origin.initialize(handle);
      return constant(true);
    };
    return {
      kind: "resource",
      create: closure("create_resource", () => origin.create()),
      initialize: closure("initialize_resource", initialize),
    };
  }
}
