/** The compiled functions of a model whose state is eager. */
import { isAsyncExecution } from "../../context/async_execution.ts";
import { withDevice } from "../../context/devices.ts";
import { callProgram } from "../../function/call.ts";
import { inProgram } from "../../function/execute.ts";
import { executeAsync } from "../../function/execute_async.ts";
import { Traced } from "../../function/program.ts";
import type { ValueType } from "../../function/value_type.ts";
import { readingOnly, type Writes, writesTo } from "../../ops/writes.ts";
import { asTensor } from "../../tensor/convert.ts";
import { tensorFromData } from "../../tensor/create.ts";
import { Operand } from "../../tensor/operand.ts";
import { adopt, tidy } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Callable, Feed } from "./runner.ts";
import { computationOf, isReadOnly } from "./traced_computation.ts";

export class TracedFunctions implements Disposable {
  readonly #traces: Traced[] = [];

  /** `body` is traced when it is first run, and its program lives as long as this does. */
  add(name: string, types: readonly ValueType[], body: (params: Tensor[]) => Tensor[]): Callable {
    let traced: Traced | undefined;
    let writes: Writes[] = [];
    let changesNothing = false;
    const program = () => {
      if (!traced) {
        traced = withDevice("", () => new Traced(name, [body], { types }));
        this.#traces.push(traced);
        writes = traced.program.captures.flatMap((capture) => writesTo(capture) ?? []);
        changesNothing = isReadOnly(traced.program);
      }
      return traced.program;
    };
    const inputsFor = (feeds: readonly Feed[]) => [
      ...feeds.map((feed) =>
        feed instanceof Operand ? asTensor(feed, `run ${name}`) : adopt(tensorFromData(feed)),
      ),
      ...program().captures,
    ];
    const calling = <T>(feeds: readonly Feed[], call: (inputs: Tensor[]) => T) =>
      tidy(() => {
        const inputs = inputsFor(feeds);
        return changesNothing ? readingOnly(() => call(inputs)) : call(inputs);
      });
    return {
      run: (feeds) => calling(feeds, (inputs) => callProgram(program(), inputs, false)),
      runAsync(feeds, limits) {
        const traced = program();
        return calling(feeds, (inputs) => ({ run: executeAsync(traced, inputs, limits) })).run.catch(
          (error) => {
            throw error === limits.signal?.reason ? error : inProgram(error, traced);
          },
        );
      },
      // To read a variable would wait for the queue, and take its errors.
      version: () =>
        isAsyncExecution() ? Number.NaN : writes.reduce((sum, { version }) => sum + version, 0),
      computation: () => computationOf(program()),
    };
  }

  [Symbol.dispose](): void {
    for (const traced of this.#traces) traced[Symbol.dispose]();
  }
}
