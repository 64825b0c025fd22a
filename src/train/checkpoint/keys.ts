/** TensorFlow's names for the tensors of an object-based checkpoint. They are a stored format. */

/** The names that lead from a checkpoint's root to an object. */
export type Path = readonly string[];

export const GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH";
/** Python's `tf.train.Checkpoint` has a child of this name, and expects to find it. */
export const SAVE_COUNTER = "save_counter";

/** What the keys of `fit`'s own state start with. No path is written so, as its dots are doubled. */
export const FIT_PREFIX = ".FIT/";

const VALUE = "/.ATTRIBUTES/VARIABLE_VALUE";
const SLOT = "/.OPTIMIZER_SLOT/";

const escaped = (name: string) => name.replaceAll(".", "..").replaceAll("/", ".S");
const joined = (path: Path) => path.map(escaped).join("/");

export const keyOf = (path: Path): string => joined(path) + VALUE;

/** A key without the ending that all have, for messages. */
export const labelOf = (key: string): string => (key.endsWith(VALUE) ? key.slice(0, -VALUE.length) : key);

/** What the keys of one optimizer's slots for one variable start with. */
export const slotPrefix = (variableKey: string, optimizer: Path): string =>
  `${labelOf(variableKey)}${SLOT}${joined(optimizer)}/`;

export const slotKey = (prefix: string, name: string): string => prefix + keyOf([name]);

/** The `slotPrefix` of a key, if it is a slot's. */
export function slotPrefixIn(key: string): string | undefined {
  return key.includes(SLOT) ? key.slice(0, labelOf(key).lastIndexOf("/") + 1) : undefined;
}
