/** One signature of a loaded model: from inputs by name to a prepared call, and back to outputs by name. */
import { invalid, type TensorFlowError } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { didYouMean } from "../../../meta/suggest.ts";
import { decodeTensorProto } from "../../../meta/tensor_proto.ts";
import { canonical } from "../../graphdef/tensor_names.ts";
import { type Composite, isComposite } from "../../tensor/composite.ts";
import { ValueError } from "../../tensor/flatten.ts";
import { Operand } from "../../tensor/operand.ts";
import { group } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type ModelSignature, type NamedTensor, showName, showSignature } from "../signature.ts";
import { addWholes, namedParts, type Whole, wholesAmong } from "./composites.ts";
import { differ, toFeed } from "./feeds.ts";
import type { Feed, Runnable } from "./runner.ts";

/** A model's outputs by name. `using` disposes them all. `Wholes` types those that are sparse or ragged. */
export type ModelOutputs<Wholes = unknown> = Wholes & Record<string, Tensor> & Disposable;

type Prepare = (signature: ModelSignature) => Runnable;

/** A signature, for one choice of inputs and outputs. */
class PreparedSignature {
  readonly callable: Runnable;
  readonly #names: readonly string[];
  /** Copying it makes every name an own property, even "__proto__". */
  readonly #template: object;
  readonly #wholes: readonly Whole[];

  constructor(prepare: Prepare, signature: ModelSignature) {
    this.callable = prepare(signature);
    this.#names = signature.outputs.map(({ name }) => name);
    this.#wholes = wholesAmong(signature.outputs);
    this.#template = Object.fromEntries(this.#names.map((name) => [name, null]));
  }

  name(tensors: readonly Tensor[]): ModelOutputs {
    const outputs: Record<string, Tensor> = { ...this.#template };
    for (let i = 0; i < tensors.length; i++) outputs[this.#names[i]!] = tensors[i]!;
    if (this.#wholes.length > 0) addWholes(outputs, this.#wholes, tensors);
    return group(outputs);
  }
}

export class SignatureRunner {
  readonly #signature: ModelSignature;
  readonly #prepare: Prepare;
  readonly #inputIndex: ReadonlyMap<string, number>;
  readonly #outputIndex: ReadonlyMap<string, number>;
  /** Pairs of inputs that are two names for one tensor. Only the first is fed. */
  readonly #aliases: readonly (readonly [first: number, alias: number])[];
  readonly #isAlias: readonly boolean[];
  #whole: PreparedSignature | undefined;
  readonly #partial = new Map<string, PreparedSignature>();

  constructor(signature: ModelSignature, prepare: Prepare) {
    this.#signature = signature;
    this.#prepare = prepare;
    this.#inputIndex = indexByName(signature.inputs);
    const tensors = signature.inputs.map(({ tensor }) => canonical(tensor));
    const firsts = tensors.map((tensor) => tensors.indexOf(tensor));
    this.#isAlias = firsts.map((first, i) => first !== i);
    this.#aliases = firsts.flatMap((first, i) => (first === i ? [] : [[first, i] as const]));
    this.#outputIndex = indexByName(signature.outputs);
  }

  /** Checks a call's arguments, and finds what runs it. */
  bind(inputs: unknown, outputs: unknown): { prepared: PreparedSignature; feeds: Feed[] } {
    const feeds = this.#feeds(inputs);
    if (outputs === undefined && !feeds.includes(undefined)) {
      this.#whole ??= new PreparedSignature(this.#prepare, this.#signature);
      return { prepared: this.#whole, feeds: feeds as Feed[] };
    }
    const signature = {
      ...this.#signature,
      inputs: this.#signature.inputs.filter((_, i) => feeds[i]),
      ...(outputs !== undefined && { outputs: this.#select(outputs), targets: [] }),
    };
    const key = JSON.stringify([feeds.map(Boolean), outputs]);
    const prepared = this.#partial.get(key) ?? new PreparedSignature(this.#prepare, signature);
    this.#partial.set(key, prepared);
    return { prepared, feeds: feeds.filter((feed) => feed !== undefined) };
  }

  /** A feed for each input, or `undefined` where the graph has its default. */
  #feeds(inputs: unknown): (Feed | undefined)[] {
    if (!isByName(inputs)) throw this.#refusal(`the inputs must be an object, by name, not ${show(inputs)}.`);
    const ports = this.#signature.inputs;
    const feeds: (Feed | undefined)[] = [];
    for (let i = 0; i < ports.length; i++) feeds.push(undefined);
    for (const name of Object.keys(inputs)) {
      const value = inputs[name];
      if (value === undefined) continue;
      if (!isComposite(value)) this.#add(feeds, name, value);
      else for (const [part, tensor] of this.#partsOf(name, value)) this.#add(feeds, part, tensor);
    }
    for (const [first, alias] of this.#aliases) {
      if (feeds[first] && feeds[alias] && differ(feeds[first], feeds[alias])) {
        const names = `${show(ports[first]!.name)} and ${show(ports[alias]!.name)}`;
        throw this.#refusal(`inputs ${names} are one tensor, and have different values.`);
      }
      feeds[first] ??= feeds[alias];
      feeds[alias] = undefined;
    }
    for (let i = 0; i < ports.length; i++)
      if (!feeds[i] && !this.#isAlias[i]) feeds[i] = this.#default(ports[i]!);
    return feeds;
  }

  #add(feeds: (Feed | undefined)[], name: string, value: unknown): void {
    const index = this.#inputIndex.get(name);
    if (index === undefined) throw this.#unknown("input", name, this.#signature.inputs);
    const input = this.#signature.inputs[index]!;
    if (feeds[index]) throw this.#refusal(`input ${show(input.name)} is given twice.`);
    try {
      feeds[index] = toFeed(value, input);
    } catch (error) {
      throw this.#inInput(input.name, error);
    }
  }

  #partsOf(name: string, value: Composite): [string, Tensor][] {
    try {
      return namedParts(name, value, this.#signature.inputs);
    } catch (error) {
      throw this.#inInput(name, error);
    }
  }

  #inInput(name: string, error: unknown): unknown {
    return error instanceof ValueError ? this.#refusal(`in input ${show(name)}, ${error.message}.`) : error;
  }

  #default({ name, optional, fallback }: NamedTensor): Feed | undefined {
    if (!optional) throw this.#refusal(`input ${show(name)} is missing.`);
    return fallback && decodeTensorProto(fallback);
  }

  #select(names: unknown): NamedTensor[] {
    if (!Array.isArray(names) || names.length === 0 || names.some((name) => typeof name !== "string"))
      throw this.#refusal(`outputs must be an array of one or more names, not ${show(names)}.`);
    const expanded = names.flatMap((name: string) => {
      const parts = this.#signature.outputs.filter(({ partOf }) => partOf?.name === name);
      return parts.length > 0 ? parts.map((part) => part.name) : name;
    });
    return [...new Set(expanded)].map((name) => {
      const index = this.#outputIndex.get(name);
      if (index === undefined) throw this.#unknown("output", name, this.#signature.outputs);
      return { ...this.#signature.outputs[index]!, name };
    });
  }

  #unknown(side: string, name: string, ports: readonly NamedTensor[]): TensorFlowError {
    const names = ports.map((port) => port.name);
    const parts = names.filter((known) => known.startsWith(`${name}.`));
    const advice = parts.length ? ` Name its parts: ${parts.map(show).join(", ")}.` : didYouMean(name, names);
    return this.#refusal(`it has no ${side} ${show(name)}.${advice}`);
  }

  #refusal(problem: string): TensorFlowError {
    const signature = this.#signature;
    return invalid(
      `Cannot run ${showName(signature.name)}: ${problem} The signature is ${showSignature(signature)}`,
    );
  }
}

/** A port that is named after its node, as in a frozen graph, answers to "x:0" as well as "x". */
function indexByName(ports: readonly NamedTensor[]): Map<string, number> {
  const aliases = ports.flatMap(({ name, tensor }, i) =>
    tensor === `${name}:0` ? [[tensor, i] as const] : [],
  );
  return new Map([...aliases, ...ports.map(({ name }, i) => [name, i] as const)]);
}

/** Looser than a plain object: an instance of a class may hold the inputs too. */
function isByName(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  return !(Symbol.iterator in value || value instanceof Operand);
}
