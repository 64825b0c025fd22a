import { describe, expect, test } from "bun:test";
import { apiDef, opKernels } from "../../src/ops/catalog/mod.ts";

const withCode = (code) => expect.objectContaining({ name: "TensorFlowError", code });
function thrownBy(run) {
  try {
    run();
  } catch (error) {
    return error;
  }
}

describe("opKernels", () => {
  test("gives each kernel's device and dtypes", () => {
    const onCpu = opKernels("BitwiseAnd").filter((kernel) => kernel.device === "CPU");
    const dtypes = "int16 int32 int64 int8 uint16 uint32 uint64 uint8".split(" ");
    expect(onCpu.flatMap((kernel) => kernel.constraints.T)).toEqual(dtypes);
  });

  test("gives the arguments that stay in host memory", () => {
    const onCpu = opKernels("Reshape").find((kernel) => kernel.device === "CPU");
    expect(onCpu).toMatchObject({ hostMemoryArgs: ["shape"], label: "" });
  });

  test("takes a name in any spelling, and suggests one for a misspelling", () => {
    expect(opKernels("top_k_v2")).toEqual(opKernels("TopKV2"));
    expect(() => opKernels("MatMull")).toThrow(/Did you mean.*MatMul/);
    expect(thrownBy(() => opKernels("MatMul\0 and more"))).toEqual(withCode("NOT_FOUND"));
  });
});

describe("apiDef", () => {
  test("describes an op's endpoints, arguments and attrs", () => {
    const def = apiDef("top_k_v2");
    expect(def).toMatchObject({ name: "TopKV2", visibility: "visible", inputOrder: ["input", "k"] });
    expect(def.endpoints).toEqual([{ name: "TopKV2", deprecated: false }]);
    expect(def.outputs.map((output) => output.renameTo)).toEqual(["values", "indices"]);
    expect(def.attrs[0]).toMatchObject({ name: "sorted", default: true });
  });

  test("merges overrides for that call only", () => {
    const overrides = `
      op { graph_op_name: "Abs" summary: "Another op" }
      op {
        graph_op_name: "MatMul" visibility: HIDDEN summary: "行列の積"
        in_arg { name: "a" rename_to: "left" }
        description: <<END
Two
lines
END
      }`;
    const def = apiDef("MatMul", { overrides });
    expect(def).toMatchObject({ visibility: "hidden", summary: "行列の積", description: "Two\nlines" });
    expect(def.inputs[0].renameTo).toBe("left");
    expect(apiDef("MatMul").inputs[0].renameTo).toBe("a");
  });

  test("refuses wrong overrides", () => {
    const unknownInput = 'op { graph_op_name: "Abs" in_arg { name: "nope" } }';
    expect(() => apiDef("Abs", { overrides: unknownInput })).toThrow(/Cannot get the ApiDef of Abs.*nope/);
    expect(thrownBy(() => apiDef("Abs", { overrides: "op {" }))).toEqual(withCode("INVALID_ARGUMENT"));
    for (const order of ['["a"]', '["a", "a"]', '["a", "nope"]']) {
      const overrides = `op { graph_op_name: "MatMul" arg_order: ${order} }`;
      expect(() => apiDef("MatMul", { overrides })).toThrow(/Cannot get the ApiDef of MatMul/);
    }
    expect(thrownBy(() => apiDef("Abs", { overrides: 1 }))).toEqual(withCode("INVALID_ARGUMENT"));
  });
});
