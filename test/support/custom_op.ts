// Two small custom ops, compiled against the library in use. They need no TensorFlow header.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { libraryPath } from "../../ffi/library.ts";

const COMPILER = process.env.CXX || "c++";
export const hasCompiler = spawnSync(COMPILER, ["--version"]).status === 0;

const source = (prefix) => `
#include <cstddef>
#include <cstdint>
#include <dlfcn.h>

// Found through the library that is already open, wherever its parts lie.
template <typename Result = void, typename... Args>
static Result tf(const char* name, Args... args) {
  static void* library = dlopen(LIBRARY, RTLD_LAZY);
  return reinterpret_cast<Result (*)(Args...)>(dlsym(library, name))(args...);
}

static void twice(void*, void* context) {
  void *status = tf<void*>("TF_NewStatus"), *x = nullptr;
  tf("TF_GetInput", context, 0, &x, status);
  int64_t dims[254], count = tf<int64_t>("TF_TensorElementCount", x);
  int rank = tf<int>("TF_NumDims", x);
  for (int i = 0; i < rank; i++) dims[i] = tf<int64_t>("TF_Dim", x, i);
  const int float32 = 1;
  void* y = tf<void*>("TF_AllocateOutput", context, 0, float32, dims, rank, count * sizeof(float), status);
  for (int64_t i = 0; i < count; i++) tf<float*>("TF_TensorData", y)[i] = 2 * tf<float*>("TF_TensorData", x)[i];
  tf("TF_DeleteTensor", x);
  tf("TF_DeleteTensor", y);
  tf("TF_DeleteStatus", status);
}

static void anyShape(void* context, void* status) {
  tf("TF_ShapeInferenceContextSetUnknownShape", context, status);
}

static bool define(const char* name, const char* attr) {
  void *status = tf<void*>("TF_NewStatus"), *op = tf<void*>("TF_NewOpDefinitionBuilder", name), *none = nullptr;
  tf("TF_OpDefinitionBuilderAddInput", op, "x: float");
  tf("TF_OpDefinitionBuilderAddOutput", op, "y: float");
  if (attr) tf("TF_OpDefinitionBuilderAddAttr", op, attr);
  tf("TF_OpDefinitionBuilderSetShapeInferenceFunction", op, &anyShape);
  tf("TF_RegisterOpDefinition", op, status);
  tf("TF_RegisterKernelBuilder", name, tf<void*>("TF_NewKernelBuilder", name, "CPU", none, &twice, none), status);
  tf("TF_DeleteStatus", status);
  return true;
}

static bool defined = define("${prefix}Twice", nullptr) && define("${prefix}TwiceNamed", "name: {'a', 'b'}");
`;

/**
 * Builds a library in `folder`, and gives its path. Its ops, `<prefix>Twice` and `<prefix>TwiceNamed`, double
 * a float32 tensor; the second has a `name` attr. Load it in a child process: an op cannot be unloaded.
 */
export function compileCustomOps(folder, prefix = "Tfi") {
  const [input, output] = [join(folder, `${prefix}.cc`), join(folder, `${prefix}.so`)];
  writeFileSync(input, `#define LIBRARY ${JSON.stringify(libraryPath())}\n${source(prefix)}`);
  const flags = ["-std=c++17", "-shared", "-fPIC", input, "-o", output, "-ldl"];
  const run = spawnSync(COMPILER, flags, { encoding: "utf8" });
  if (run.status !== 0) throw new Error(`Cannot compile the custom ops:\n${run.stderr}`);
  return output;
}
