import { cannot } from "../../../ffi/error.ts";
import { show, showShape } from "../../../meta/show.ts";
import { checkFlag, checkOptions } from "../../base/options.ts";
import { table } from "../../base/table.ts";
import type { Variable } from "../../variable/variable.ts";
import { Module, modulesIn } from "../module.ts";
import { type InputSpec, traceShapes } from "./observe.ts";
import { weightSlotsOf } from "./weight_slots.ts";

/**
 * Prints a module's layers and their parameters, and gives the text. With the shape of an input, it builds the
 * module and shows the shape of each output.
 *
 * @example
 * ```ts
 * using model = new tf.nn.Sequential([new tf.nn.Dense(8), new tf.nn.Dense(1)]);
 * tf.nn.summary(model, [null, 4]);
 * ```
 */
export function summary(module: Module, input?: InputSpec, options: { print?: boolean } = {}): string {
  const attempt = "summarise a model";
  checkOptions(attempt, options, ["print"]);
  if (!(module instanceof Module)) throw cannot(attempt, `it must be a tf.nn.Module, not ${show(module)}`);
  const print = checkFlag(attempt, "print", options.print ?? true);
  const shapes = input === undefined ? undefined : traceShapes(module, input);
  const modules = modulesIn(module);
  const rows = (modules.length > 1 ? modules.slice(1) : modules).map(([path, each]) => [
    path,
    each.constructor.name,
    ...(shapes ? [shapes.get(each)?.map(showShape).join(", ") ?? ""] : []),
    isBuilt(each) ? count(each.variables) : "not built",
  ]);
  const heading = ["Path", "Layer", ...(shapes ? ["Output"] : []), "Parameters"];
  const total = `${count(module.variables)} parameters, ${count(module.trainableVariables)} trainable`;
  const rest = isBuilt(module) ? "" : ", and those of the layers that are not built";
  const text = `${table(rows, { heading, right: [heading.length - 1] })}\n${total}${rest}`;
  if (print) console.log(text);
  return text;
}

const isBuilt = (module: Module): boolean => weightSlotsOf(module).every(({ variable }) => variable);

/** Integers are counters and random state, not parameters. */
function count(variables: readonly Variable[]): string {
  const parameters = variables.filter(({ dtype, size }) => !dtype.includes("int") && size > 0);
  return parameters.reduce((sum, { size }) => sum + size, 0).toLocaleString("en-US");
}
