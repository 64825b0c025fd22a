/** Python differentiates a `While` only if its state starts with a count of its steps and a bound on them. */
import { DTYPES } from "../../../meta/dtypes.ts";
import { create, type FunctionDef, type Init, type NodeDef } from "../../../meta/protos/mod.ts";
import { UniqueNames } from "../../graphdef/unique_names.ts";
import { rewire } from "./rewire.ts";

const INT32 = DTYPES.int32.code;
const COUNTER = "loop_counter";
const ADDED = [COUNTER, "loop_maximum_iterations"];

/** Gives each loop those two. `functions` gains a copy of its condition and of its body. */
export function countLoops(functions: Map<string, FunctionDef>): void {
  const counted = (name: string, isBody: boolean): string => {
    const copy = `${name}_counted`;
    if (!functions.has(copy)) functions.set(copy, withCounter(functions.get(name)!, { name: copy, isBody }));
    return copy;
  };
  const isCounted = ({ attr }: NodeDef) =>
    functions.get(attr.body!.func!.name)!.signature!.input_arg[0]?.name.endsWith(COUNTER);
  // The copies come last, so the loops inside them have their turn too.
  for (const fn of functions.values()) {
    const loops = fn.node_def.filter((node) => /^(Stateless)?While$/.test(node.op) && !isCounted(node));
    if (loops.length === 0) continue;
    const names = new Set(loops.map(({ name }) => name));
    rewire(fn, (node, _, index) => (names.has(node) ? index + ADDED.length : undefined));
    const start = [addConstant(fn, 0), addConstant(fn, -1)];
    for (const { input, attr } of loops) {
      input.unshift(...start);
      attr.T!.list!.type.unshift(INT32, INT32);
      const shapes = attr.output_shapes?.list?.shape;
      if (shapes?.length) shapes.unshift(...ADDED.map(() => create("TensorShapeProto", {})));
      attr.cond!.func!.name = counted(attr.cond!.func!.name, false);
      attr.body!.func!.name = counted(attr.body!.func!.name, true);
      // These go by position.
      for (const key of ["_output_shapes", "_read_only_resource_inputs", "_num_original_outputs"])
        delete attr[key];
    }
  }
}

function withCounter(
  original: FunctionDef,
  { name, isBody }: { name: string; isBody: boolean },
): FunctionDef {
  const fn = create("FunctionDef", original);
  const signature = fn.signature!;
  const args = (names: string[]) => names.map((name) => create("OpDef.ArgDef", { name, type: INT32 }));
  signature.name = name;
  signature.input_arg.unshift(...args(ADDED));
  fn.arg_attr = Object.fromEntries(
    Object.entries(fn.arg_attr).map(([index, attrs]) => [Number(index) + ADDED.length, attrs]),
  );
  delete fn.attr._input_shapes;
  if (!isBody) return fn;
  const int32 = { T: { type: INT32 } };
  const next = addNode(fn, { op: "AddV2", input: [COUNTER, addConstant(fn, 1)], attr: int32 });
  const results = ADDED.map((arg) => `next_${arg}`);
  signature.output_arg.unshift(...args(results));
  [fn.ret[results[0]!], fn.ret[results[1]!]] = [`${next}:z:0`, ADDED[1]!];
  return fn;
}

function addConstant(fn: FunctionDef, value: number): string {
  const tensor = { dtype: INT32, tensor_shape: {}, int_val: [value] };
  return `${addNode(fn, { op: "Const", attr: { dtype: { type: INT32 }, value: { tensor } } })}:output:0`;
}

function addNode(fn: FunctionDef, node: Init<NodeDef>): string {
  const names = new UniqueNames();
  for (const { name } of fn.node_def) names.claim(name);
  const name = names.claim(`counting/${node.op}`);
  fn.node_def.push(create("NodeDef", { ...node, name }));
  return name;
}
