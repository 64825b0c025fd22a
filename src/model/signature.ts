/** Signatures: as users see them, and with the tensors that they stand for. */
import { TensorFlowError } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import type { PartialShape } from "../../meta/op_def.ts";
import { show, showShape } from "../../meta/show.ts";
import { didYouMean } from "../../meta/suggest.ts";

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
export interface Port {
  readonly name: string;
  /** Such as "StatefulPartitionedCall:3". */
  readonly tensor: string;
  readonly dtype: DType;
  readonly shape: PartialShape;
  readonly optional?: boolean;
  /** A TensorProto, fed where the input is left out. An optional input with none has its default in the graph. */
  readonly fallback?: Uint8Array;
}

/** A signature as the graph implements it. */
export interface Wiring {
  readonly name: string;
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  /** Nodes that it runs for their effect alone. */
  readonly targets: readonly string[];
}

export const DEFAULT_SIGNATURE = "serving_default";

export function publicShape(shape: PartialShape): SignatureTensor["shape"] {
  return shape?.map((size) => (size < 0 ? null : size)) ?? null;
}

export function publicSignatures(wirings: readonly Wiring[]): Record<string, Signature> {
  const byName = (ports: readonly Port[]) =>
    Object.fromEntries(
      ports.map(({ name, dtype, shape, optional }): [string, SignatureTensor] => [
        name,
        { dtype, shape: publicShape(shape), ...(optional && { optional }) },
      ]),
    );
  return Object.fromEntries(
    wirings.map(({ name, inputs, outputs }) => [name, { inputs: byName(inputs), outputs: byName(outputs) }]),
  );
}

/** A name from a model's file, quoted unless it is plain. */
export function showName(name: string): string {
  return /^[\p{L}\p{N}_./:-]+$/u.test(name) ? name : show(name);
}

/** Such as `serving_default(x: float32 [?, 3]) -> (y: int64 [?])`. */
export function showSignature({ name, inputs, outputs }: Wiring): string {
  const showPort = (port: Port) =>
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
