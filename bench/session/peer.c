/* TF_SessionRun with its names resolved and its inputs made once. */
#include <pthread.h>
#include <stdatomic.h>

#include "serve.h"

#define THREADS 4

typedef struct {
  TF_Session* session;
  int ports; /* It has as many outputs as inputs. */
  TF_Output feeds[2], fetches[2];
  TF_Tensor* inputs[2];
} Model;

static Model tiny, cnn;
static TF_Buffer* run_options;
static atomic_long remaining;

static TF_Tensor* filled(const int64_t* dims, int rank, int count, float value) {
  TF_Tensor* tensor = TF_AllocateTensor(TF_FLOAT, dims, rank, count * sizeof(float));
  for (int i = 0; i < count; i++) ((float*)TF_TensorData(tensor))[i] = value;
  return tensor;
}

static void load(Model* model, const char* folder, const char* name, const char** feeds, const char* call) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  TF_Status* status = TF_NewStatus();
  TF_Graph* graph = TF_NewGraph();
  const char* tag = "serve";
  model->session = TF_LoadSessionFromSavedModel(TF_NewSessionOptions(), NULL, path, &tag, 1, graph, NULL, status);
  check(status);
  for (int i = 0; i < model->ports; i++) {
    model->feeds[i] = (TF_Output){TF_GraphOperationByName(graph, feeds[i]), 0};
    model->fetches[i] = (TF_Output){TF_GraphOperationByName(graph, call), i};
  }
}

static void* client(void* argument) {
  Model* m = argument;
  TF_Status* status = TF_NewStatus();
  TF_Tensor* outputs[2];
  while (remaining-- > 0) {
    TF_SessionRun(m->session, run_options, m->feeds, m->inputs, m->ports, m->fetches, outputs, m->ports, NULL, 0, NULL,
                  status);
    check(status);
    for (int i = 0; i < m->ports; i++) TF_DeleteTensor(outputs[i]);
  }
  TF_DeleteStatus(status);
  return NULL;
}

static void run(long count) {
  remaining = count;
  client(&tiny);
}

static void under_load(Model* model, long count) {
  pthread_t threads[THREADS];
  remaining = count;
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, client, model);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static void tiny_load(long count) { under_load(&tiny, count); }
static void cnn_load(long count) { under_load(&cnn, count); }

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  /* "inline" asks for RunOptions with inter_op_thread_pool -1, which is the calling thread. */
  if (argc > 2) run_options = TF_NewBufferFromString("\x18\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", 11);
  TF_Tensor* row = filled((int64_t[]){1, 5}, 2, 5, 1);
  tiny = (Model){.ports = 2, .inputs = {row, row}};
  cnn = (Model){.ports = 1, .inputs = {filled((int64_t[]){8, 28, 28, 1}, 4, 8 * 28 * 28, 0)}};
  load(&tiny, argv[1], "cppflow_multi_io", (const char*[]){"serving_default_my_input_1", "serving_default_my_input_2"},
       "StatefulPartitionedCall");
  load(&cnn, argv[1], "mnist_cnn", (const char*[]){"serving_default_image"}, "StatefulPartitionedCall_1");
  return serve((Work[]){{"run", run}, {"tinyLoad", tiny_load}, {"cnnLoad", cnn_load}, {NULL, NULL}});
}
