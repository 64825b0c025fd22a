/** Sound files. Audio is float32 `[samples, channels]`, with full scale at 1. */
import { extname } from "node:path";
import { raw } from "../../ops/raw.ts";
import { define, defineDirect, refuse } from "../define.ts";
import { type Contents, decode } from "../io/contents.ts";
import { type MediaSource, readMedia, writeMedia } from "../io/media_files.ts";
import { checkRank, isFloat, knownIntegers, tensorOf } from "../operands.ts";
import type { FloatDType, Input, Results, Size, Tensor } from "../types.ts";
import { rateOf, resample } from "./resample.ts";
import { parseWav } from "./wav.ts";

/** TensorFlow's decoder of 16-bit WAVs, which also runs in a dataset's `map`. It cuts or pads to the desired sizes. */
export const decodeWav: (
  contents: Contents,
  options?: { desiredChannels?: number; desiredSamples?: number },
) => Results<[audio: Tensor<"float32">, sampleRate: Tensor<"int32">]> = define<typeof decodeWav>(
  "audio.decodeWav",
  ["desiredChannels", "desiredSamples"],
  (contents, { desiredChannels, desiredSamples } = {}) => [
    ...decode(raw.DecodeWav, contents, {
      desired_channels: desiredChannels,
      desired_samples: desiredSamples,
    }),
  ],
);

/** The bytes of a 16-bit WAV. Values beyond -1 and 1 are clipped. */
export const encodeWav: (audio: Input<"float32">, sampleRate: Size) => Tensor<"string"> = defineDirect(
  "audio.encodeWav",
  [],
  (audio, sampleRate) => raw.EncodeWav(audio, sampleRate),
);

/** Options of `read`. */
export interface ReadOptions {
  /** Resamples to this rate. */
  sampleRate?: number;
  /** 1 takes the mean of the file's channels. More than 1 repeats a lone channel. */
  channels?: number;
}

/** What `read` gives. `using` frees it. */
export interface Sound extends Disposable {
  /** `[samples, channels]`, with full scale at 1. */
  readonly audio: Tensor<"float32">;
  readonly sampleRate: number;
}

/**
 * Reads a WAV from a path or its bytes: integers of 8, 16, 24 or 32 bits, floats, A-law or µ-law.
 *
 * @example
 * ```ts ignore
 * using sound = tf.audio.read("speech.wav", { sampleRate: 16000, channels: 1 });
 * ```
 */
export const read: (source: MediaSource, options?: ReadOptions) => Sound = define<typeof read>(
  "audio.read",
  ["sampleRate", "channels"],
  (source, options = {}) =>
    readMedia(source, ["WAV"], (file) => {
      const wav = parseWav(file);
      const sampleRate =
        options.sampleRate === undefined ? wav.sampleRate : rateOf(options.sampleRate, "sampleRate");
      const [channels = 0] = knownIntegers(options.channels ?? wav.channels, "channels");
      if (channels < 1 || (channels !== wav.channels && channels > 1 && wav.channels > 1))
        refuse(`its ${wav.channels} channels cannot be made ${channels}`);
      let audio = tensorOf(wav.samples).reshape([-1, wav.channels]) as Tensor<"float32">;
      if (channels < wav.channels) audio = audio.mean(1, { keepDims: true });
      if (sampleRate !== wav.sampleRate) audio = resample(audio, wav.sampleRate, sampleRate);
      return { audio: channels > wav.channels ? audio.tile([1, channels]) : audio, sampleRate };
    }),
);

/** Writes `[samples]` or `[samples, channels]` as a 16-bit WAV, replacing any file in one step. It clips at -1 and 1. */
export const write: (path: string | URL, audio: Input<FloatDType>, sampleRate: Size) => void = define(
  "audio.write",
  (path, audio, sampleRate) =>
    writeMedia(path, (file) => {
      if (!/^(\.wave?)?$/i.test(extname(file)))
        refuse("only WAV can be written, so the name should end in .wav");
      const x = tensorOf(audio);
      checkRank(x, "the audio", 1, 2);
      if (!isFloat(x.dtype)) refuse(`the audio must hold floats from -1 to 1, not ${x.dtype}`);
      const frames = (x.rank === 1 ? x.expandDims(1) : x).cast("float32");
      return raw.EncodeWav(frames, rateOf(sampleRate, "sampleRate")).byteStrings()[0]!;
    }),
);
