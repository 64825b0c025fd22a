import { cannot } from "../../../ffi/error.ts";
import { show, showShape } from "../../../meta/show.ts";
import { checkFlag, checkOptions } from "../../base/options.ts";
import { table } from "../../base/table.ts";
import { isRecord } from "../../tensor/structure.ts";
import type { Variable } from "../../variable/variable.ts";
import { Module, modulesIn } from "../module.ts";
import { batchStates } from "./batch_state.ts";
import { type InputSpec, outputShapes, traceShapes } from "./observe.ts";
import { weightSlotsOf } from "./weight_slots.ts";

export interface SummaryOptions {
  /** By default, true. */
  print?: boolean;
}

/**
 * Prints a module's layers, the shapes of their outputs and their parameters, and gives the text. The shapes are
 * for the given input, for which it builds the module, or else those of its `build` or its first call.
 *
 * @example
 * ```ts
 * using model = new tf.nn.Sequential([new tf.nn.Dense(8), new tf.nn.Dense(1)]);
 * tf.nn.summary(model, [null, 4]);
 * ```
 */
export function summary(module: Module, given?: InputSpec | SummaryOptions, last?: SummaryOptions): string {
  const attempt = "summarise a model";
  const isOptions =
    last === undefined &&
    isRecord(given) &&
    Object.values(given).every((value) => typeof value === "boolean");
  const [input, options = {}] = (isOptions ? [undefined, given] : [given, last]) as [
    InputSpec?,
    SummaryOptions?,
  ];
  checkOptions(attempt, options, ["print"]);
  if (!(module instanceof Module)) throw cannot(attempt, `it must be a tf.nn.Module, not ${show(module)}`);
  const print = checkFlag(attempt, "print", options.print ?? true);
  if (input !== undefined) traceShapes(module, input);
  const [own, ...inner] = modulesIn(module);
  const layers = inner.filter(([, each]) => "forward" in each || parametersIn(each.variables) > 0);
  const listed = layers.length > 0 ? layers : [own!];
  const hasShapes = listed.some(([, each]) => outputShapes.has(each));
  const rows = listed.map(([path, each]) => [
    path,
    each.constructor.name,
    ...(hasShapes ? [outputShapes.get(each)?.map(showShape).join(", ") ?? ""] : []),
    isBuilt(each) ? count(each.variables) : "not built",
  ]);
  const heading = ["Path", "Layer", ...(hasShapes ? ["Output"] : []), "Parameters"];
  const total = `${count(module.variables)} parameters, ${count(module.trainableVariables)} trainable`;
  const rest = isBuilt(module) ? "" : ", and those of the layers that are not built";
  const text = `${table(rows, { heading, right: [heading.length - 1] })}\n${total}${rest}`;
  if (print) console.log(text);
  return text;
}

const isBuilt = (module: Module): boolean => weightSlotsOf(module).every(({ variable }) => variable);

const count = (variables: readonly Variable[]): string => parametersIn(variables).toLocaleString("en-US");

/** Integers are counters and random state, and what is kept for a batch is no parameter either. */
function parametersIn(variables: readonly Variable[]): number {
  const parameters = variables.filter((each) => !each.dtype.includes("int") && !batchStates.has(each));
  return parameters.reduce((sum, { size }) => sum + Math.max(size, 0), 0);
}
