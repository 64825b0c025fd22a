/** The float formats that JS has no typed array for. */
import type { Float8DType } from "../../meta/dtypes.ts";

export function decodeBfloat16(bits: Uint16Array): Float32Array {
  const wide = new Uint32Array(bits.length);
  for (let i = 0; i < bits.length; i++) wide[i] = bits[i]! << 16;
  return new Float32Array(wide.buffer);
}

/** Rounds to nearest, ties to even. */
export function encodeBfloat16(values: Float32Array): Uint16Array {
  const wide = new Uint32Array(values.buffer, values.byteOffset, values.length);
  const bits = new Uint16Array(values.length);
  for (let i = 0; i < bits.length; i++) {
    bits[i] = Number.isNaN(values[i]) ? 0x7fc0 : (wide[i]! + 0x7fff + ((wide[i]! >>> 16) & 1)) >>> 16;
  }
  return bits;
}

interface Float8Format {
  readonly mantissaBits: number;
  readonly bias: number;
  /** The code of the largest finite value. The next code up is what overflow gives. */
  readonly largest: number;
  readonly nan: number;
}

/** In the "uz" formats NaN takes the place of negative zero. */
const NEGATIVE_ZERO = 0x80;

const FORMATS: Record<Float8DType, Float8Format> = {
  float8_e5m2: { mantissaBits: 2, bias: 15, largest: 0x7b, nan: 0x7e },
  float8_e4m3fn: { mantissaBits: 3, bias: 7, largest: 0x7e, nan: 0x7f },
  float8_e4m3fnuz: { mantissaBits: 3, bias: 8, largest: 0x7f, nan: NEGATIVE_ZERO },
  float8_e4m3b11fnuz: { mantissaBits: 3, bias: 11, largest: 0x7f, nan: NEGATIVE_ZERO },
  float8_e5m2fnuz: { mantissaBits: 2, bias: 16, largest: 0x7f, nan: NEGATIVE_ZERO },
};

export function decodeFloat8(codes: Uint8Array, dtype: Float8DType): Float32Array {
  const { mantissaBits, bias, largest, nan } = FORMATS[dtype];
  const steps = 1 << mantissaBits;
  return Float32Array.from(codes, (code) => {
    const magnitude = code & 0x7f;
    const sign = code === magnitude ? 1 : -1;
    if (code === nan) return NaN;
    if (magnitude > largest) return magnitude % steps === 0 ? sign * Infinity : NaN;
    const exponent = magnitude >> mantissaBits;
    const significand = (magnitude % steps) / steps + (exponent > 0 ? 1 : 0);
    return sign * significand * 2 ** (Math.max(exponent, 1) - bias);
  });
}

/** Rounds to nearest, ties to even. */
export function encodeFloat8(values: ArrayLike<number>, dtype: Float8DType): Uint8Array {
  const { mantissaBits, bias, largest, nan } = FORMATS[dtype];
  return Uint8Array.from(values, (value) => {
    if (Number.isNaN(value)) return nan;
    const size = Math.min(Math.abs(value), 2 ** 64);
    const exponent = Math.max(Math.floor(Math.log2(size)), 1 - bias);
    const steps = size / 2 ** (exponent - mantissaBits);
    const rounded = steps % 1 === 0.5 ? 2 * Math.round(steps / 2) : Math.round(steps);
    const magnitude = Math.min(((exponent + bias - 1) << mantissaBits) + rounded, largest + 1);
    const negative = (value < 0 || Object.is(value, -0)) && (magnitude > 0 || nan !== NEGATIVE_ZERO);
    return negative ? magnitude | 0x80 : magnitude;
  });
}
