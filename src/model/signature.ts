/** Signatures: as users see them, and with the tensors that they stand for. */
import { restate, TensorFlowError } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import type { PartialShape } from "../../meta/op_def.ts";
import { show, showShape } from "../../meta/show.ts";
import { didYouMean } from "../../meta/suggest.ts";
import type { CompositeSpec } from "../tensor/composite.ts";

/** One input or output of a model. */
export interface SignatureTensor {
  readonly dtype: DType;
  /** `null` stands for an unknown size, or for the whole shape where the rank is unknown. */
  readonly shape: readonly (number | null)[] | null;
  /** Present on an input that has a default, and so may be left out. */
  readonly optional?: true;
}

/** One way to call a model. */
export interface Signature {
  readonly inputs: Readonly<Record<string, SignatureTensor>>;
  readonly outputs: Readonly<Record<string, SignatureTensor>>;
}

/** An input or output, and where it is in the graph. */
export interface NamedTensor {
  readonly name: string;
  /** Such as "StatefulPartitionedCall:3". */
  readonly tensor: string;
  readonly dtype: DType;
  readonly shape: PartialShape;
  readonly optional?: boolean;
  /** A TensorProto, fed where the input is left out. An optional input with none has its default in the graph. */
  readonly fallback?: Uint8Array;
  /** The sparse or ragged tensor that it is a part of, and which part. */
  readonly partOf?: { readonly name: string; readonly spec: CompositeSpec; readonly index: number };
}

/** A signature as the graph implements it. */
export interface ModelSignature {
  readonly name: string;
  readonly inputs: readonly NamedTensor[];
  readonly outputs: readonly NamedTensor[];
  /** Nodes that it runs for their effect alone. */
  readonly targets: readonly string[];
}

export const DEFAULT_SIGNATURE = "serving_default";

/** The signature that is run when none is named. A TF1 Hub module calls it "default". */
export function defaultSignature(names: readonly string[]): string | undefined {
  return names.length === 1 ? names[0] : [DEFAULT_SIGNATURE, "default"].find((name) => names.includes(name));
}

/** The signature that is asked for, or else the default one. */
export function findSignature(
  signatures: readonly ModelSignature[],
  asked?: string,
  attempt?: string,
): ModelSignature {
  const names = signatures.map(({ name }) => name);
  const found = signatures.find(({ name }) => name === (asked ?? defaultSignature(names)));
  if (found) return found;
  const error = noSuchSignature(asked, names);
  throw attempt ? restate(error, attempt) : error;
}

export function publicShape(shape: PartialShape): SignatureTensor["shape"] {
  return shape?.map((size) => (size < 0 ? null : size)) ?? null;
}

export function publicSignatures(signatures: readonly ModelSignature[]): Record<string, Signature> {
  const byName = (ports: readonly NamedTensor[]) =>
    Object.fromEntries(
      ports.map(({ name, dtype, shape, optional }): [string, SignatureTensor] => [
        name,
        { dtype, shape: publicShape(shape), ...(optional && { optional }) },
      ]),
    );
  return Object.fromEntries(
    signatures.map(({ name, inputs, outputs }) => [
      name,
      { inputs: byName(inputs), outputs: byName(outputs) },
    ]),
  );
}

/** A name from a model's file, quoted unless it is plain. */
export function showName(name: string): string {
  return /^[\p{L}\p{N}_./:-]+$/u.test(name) ? name : show(name);
}

/** Such as `serving_default(x: float32 [?, 3]) -> (y: int64 [?])`. */
export function showSignature({ name, inputs, outputs }: ModelSignature): string {
  const showPort = (port: NamedTensor) =>
    `${showName(port.name)}${port.optional ? "?" : ""}: ${port.dtype} ${showShape(port.shape)}`;
  return `${showName(name)}(${inputs.map(showPort).join(", ")}) -> (${outputs.map(showPort).join(", ")})`;
}

/** The error for a signature that is not there, or for naming none where there is no default. */
export function noSuchSignature(asked: unknown, names: readonly string[]): TensorFlowError {
  const choices = names.length ? `The signatures are ${names.map(show).join(", ")}` : "Export it with one";
  if (asked === undefined) {
    const found = names.length ? `"${DEFAULT_SIGNATURE}", so name one with { signature }` : "signature";
    return new TensorFlowError("INVALID_ARGUMENT", `Cannot run the model: it has no ${found}. ${choices}`);
  }
  const guess = typeof asked === "string" ? didYouMean(asked, names) : "";
  return new TensorFlowError(
    "NOT_FOUND",
    `Cannot run the model: it has no signature ${show(asked)}.${guess} ${choices}`,
  );
}
