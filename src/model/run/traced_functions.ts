/** The compiled functions of a model whose state is eager. */
import { withDevice } from "../../context/devices.ts";
import { callProgram } from "../../function/call.ts";
import { inProgram } from "../../function/execute.ts";
import { executeAsync } from "../../function/execute_async.ts";
import { Traced } from "../../function/program.ts";
import type { ValueType } from "../../function/value_type.ts";
import { asTensor } from "../../tensor/convert.ts";
import { tensorFromData } from "../../tensor/create.ts";
import { Operand } from "../../tensor/operand.ts";
import { adopt, tidy } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Callable, Feed } from "./runner.ts";

export class TracedFunctions implements Disposable {
  readonly #traces: Traced[] = [];

  /** `body` is traced when it is first run, and its program lives as long as this does. */
  add(name: string, types: readonly ValueType[], body: (params: Tensor[]) => Tensor[]): Callable {
    let traced: Traced | undefined;
    const program = () => {
      if (!traced) {
        traced = withDevice("", () => new Traced(name, [body], { types }));
        this.#traces.push(traced);
      }
      return traced.program;
    };
    const inputsFor = (feeds: readonly Feed[]) => [
      ...feeds.map((feed) =>
        feed instanceof Operand ? asTensor(feed, `run ${name}`) : adopt(tensorFromData(feed)),
      ),
      ...program().captures,
    ];
    return {
      run: (feeds) => tidy(() => callProgram(program(), inputsFor(feeds), false)),
      runAsync(feeds, limits) {
        const traced = program();
        return tidy(() => ({ run: executeAsync(traced, inputsFor(feeds), limits) })).run.catch((error) => {
          throw error === limits.signal?.reason ? error : inProgram(error, traced);
        });
      },
    };
  }

  [Symbol.dispose](): void {
    for (const traced of this.#traces) traced[Symbol.dispose]();
  }
}
