/** From a layer's saved configuration to the options of its `tf.nn` class, which refuses those that it lacks. */
import { show } from "../../../../../meta/show.ts";
import { refuse } from "../../../../library/define.ts";
import { entryOf, type Fields, isFields } from "../config/values.ts";

export const camelCase = (name: string): string =>
  name.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase());

export const camelKeys = (fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).map(([key, value]) => [camelCase(key), value]));

/** The name of a dtype or of a policy, such as "mixed_float16". */
export function policyOf(saved: unknown): string | undefined {
  if (!isFields(saved)) return saved == null ? undefined : String(saved);
  const { name, mode } = isFields(saved.config) ? saved.config : saved;
  return String(name ?? mode ?? saved.class_name);
}

/** These change no result: they describe the input, or weights that the file replaces, or how Keras computes. */
const IRRELEVANT =
  /^(name|(batch_)?input_(shape|length|dtype)|\w+_initializer|unit_forget_bias|init_values|implementation|unroll|use_cudnn|synchronized|fused|flash_attention|(query|key|value)_shape|vocabulary_size|has_input_vocabulary|renorm_\w+|lora_alpha)$/;

/** These change only training, and are refused then. An archive has a LoRA's product added to the kernel. */
export const TRAINING_ONLY: readonly string[] = ["renorm", "lora_rank"];

/** Options that are supported at one value only. */
const NEUTRAL: Fields = {
  autocast: true,
  encoding: "utf-8",
  num_constants: 0,
  ragged: false,
  vocabulary_dtype: "int64",
};

/** Without those that are `None` or make no difference, so that what is left must be honoured. */
export function significant(config: Fields): Fields {
  const entries = Object.entries(config).filter(([key, value]) => {
    const neutral = entryOf(NEUTRAL, key);
    if (value == null || value === neutral || IRRELEVANT.test(key) || TRAINING_ONLY.includes(key))
      return false;
    return neutral === undefined || unsupported(key, value);
  });
  return Object.fromEntries(entries);
}

export function unsupported(key: string, value: unknown): never {
  refuse(`its option ${key}, which is ${show(value)}, is not supported`);
}
