/* The fastest documented way in C: one TFE_Op, reset for each call. */
#include "serve.h"
#include "tensorflow/c/eager/c_api.h"

/* Its header, c_api_experimental.h, is not valid C. */
void TFE_OpReset(TFE_Op* op, const char* name, const char* device, TF_Status* status);

static TF_Status* status;
static TFE_Op* op;
static TFE_TensorHandle *x, *image, *filter;

static TFE_TensorHandle* filled(const int64_t* dims, int rank, int count, float value) {
  TF_Tensor* tensor = TF_AllocateTensor(TF_FLOAT, dims, rank, count * sizeof(float));
  for (int i = 0; i < count; i++) ((float*)TF_TensorData(tensor))[i] = value;
  TFE_TensorHandle* handle = TFE_NewTensorHandle(tensor, status);
  TF_DeleteTensor(tensor);
  return handle;
}

static void start(const char* name, TFE_TensorHandle* a, TFE_TensorHandle* b) {
  TFE_OpReset(op, name, NULL, status);
  TFE_OpAddInput(op, a, status);
  TFE_OpAddInput(op, b, status);
}

static void execute(void) {
  TFE_TensorHandle* result;
  int results = 1;
  TFE_Execute(op, &result, &results, status);
  check(status);
  TFE_DeleteTensorHandle(result);
}

static void add(long count) {
  while (count--) {
    start("AddV2", x, x);
    execute();
  }
}

static void scalar(long count) {
  while (count--) {
    TFE_TensorHandle* two = filled(NULL, 0, 1, 2);
    start("AddV2", x, two);
    execute();
    TFE_DeleteTensorHandle(two);
  }
}

static void list(long count) {
  TFE_TensorHandle* inputs[] = {x, x, x};
  while (count--) {
    TFE_OpReset(op, "AddN", NULL, status);
    TFE_OpAddInputList(op, inputs, 3, status);
    execute();
  }
}

static void conv(long count) {
  while (count--) {
    start("Conv2D", image, filter);
    TFE_OpSetAttrIntList(op, "strides", (int64_t[]){1, 1, 1, 1}, 4);
    TFE_OpSetAttrString(op, "padding", "SAME", 4);
    execute();
  }
}

int main(void) {
  status = TF_NewStatus();
  TFE_Context* context = TFE_NewContext(TFE_NewContextOptions(), status);
  op = TFE_NewOp(context, "AddV2", status);
  x = filled((int64_t[]){4}, 1, 4, 1);
  image = filled((int64_t[]){1, 4, 4, 1}, 4, 16, 0);
  filter = filled((int64_t[]){2, 2, 1, 1}, 4, 4, 0);
  check(status);
  return serve((Work[]){{"add", add}, {"scalar", scalar}, {"list", list}, {"conv", conv}, {NULL, NULL}});
}
