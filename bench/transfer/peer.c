/* One allocation of a tensor, and one pass over it. */
#include "serve.h"

#define ELEMENTS (16 << 20)
#define BYTES (ELEMENTS * sizeof(float))

static float* source;

static TF_Tensor* allocate(void) { return TF_AllocateTensor(TF_FLOAT, (int64_t[]){ELEMENTS}, 1, BYTES); }

static void copy_in(long count) {
  while (count--) {
    TF_Tensor* tensor = allocate();
    memcpy(TF_TensorData(tensor), source, BYTES);
    TF_DeleteTensor(tensor);
  }
}

int main(void) {
  source = memset(malloc(BYTES), 1, BYTES);
  return serve((Work[]){{"in", copy_in}, {NULL, NULL}});
}
